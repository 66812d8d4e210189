use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use tempfile::NamedTempFile;

use crate::{
    Program,
    error::{At, Error},
    files,
};

/// Long enough for a killed owner to go, or for a reader of its address to let go.
const CLAIM_WAIT: Duration = Duration::from_millis(500);

/// The directory that holds the private servers' data and the generated secrets.
#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// Creates the directory if need be. An existing one keeps its permissions.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        files::create_dir(path)?;
        let data = Self(path.canonicalize().at(path)?);
        files::create_dir(&data.0.join("secrets"))?;
        Ok(data)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// 48 random hex digits, made on first use and kept in `secrets/NAME`.
    pub fn secret(&self, name: &str) -> Result<String, Error> {
        let path = self.secret_path(name)?;
        if !path.exists() {
            let mut draft = NamedTempFile::new_in(self.0.join("secrets")).at(&path)?;
            let secret = hex::encode(rand::random::<[u8; 24]>());
            draft.write_all(secret.as_bytes()).at(&path)?;
            // Of two processes that get here at once, the first wins and both read its secret.
            if let Err(failure) = draft.persist_noclobber(&path)
                && failure.error.kind() != ErrorKind::AlreadyExists
            {
                return Err(failure.error).at(&path);
            }
        }
        fs::read_to_string(&path).at(&path)
    }

    /// A user's generated password for a server.
    pub fn password(&self, server: Program, user: &str) -> Result<String, Error> {
        self.secret(&format!("{server}-{user}"))
    }

    pub fn secret_path(&self, name: &str) -> Result<PathBuf, Error> {
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if name.is_empty() || !name.chars().all(plain) {
            return Err(Error::Name(name.to_owned()));
        }
        Ok(self.0.join("secrets").join(name))
    }

    /// Makes this process the directory's only `floorwalker up`, until the claim is dropped.
    pub fn claim(&self) -> Result<Claim, Error> {
        let path = self.claim_path();
        let file = files::open(&path)?;
        if !files::wait_until(CLAIM_WAIT, || files::try_lock(&file, &path))? {
            return Err(Error::InUse(self.0.clone()));
        }
        file.set_len(0).at(&path)?;
        Ok(Claim { file, path })
    }

    /// The address that the running `floorwalker up` has announced, if there is one.
    pub fn announced(&self) -> Result<Option<String>, Error> {
        let path = self.claim_path();
        let address = files::read(&path)?;
        Ok((!address.is_empty() && files::is_locked(&path)?).then_some(address))
    }

    fn claim_path(&self) -> PathBuf {
        self.0.join("up.lock")
    }
}

#[derive(Debug)]
pub struct Claim {
    file: File,
    path: PathBuf,
}

impl Claim {
    /// Tells other commands where to connect; see [`DataDir::announced`].
    pub fn announce(&mut self, address: &str) -> Result<(), Error> {
        self.file.write_all(address.as_bytes()).at(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_secret_is_private_and_the_same_for_everyone_who_races_for_it() {
        let folder = tempfile::tempdir().unwrap();
        let data = DataDir::open(folder.path()).unwrap();
        let secrets = crate::side_by_side(vec!["key"; 8], |name| data.secret(name).unwrap());
        assert!(secrets.iter().all(|secret| *secret == secrets[0]));
        assert_ne!(secrets[0], data.secret("other").unwrap());
        let file = fs::metadata(data.secret_path("key").unwrap()).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
        assert!(matches!(data.secret("../key"), Err(Error::Name(_))));
    }

    #[test]
    fn a_claim_is_exclusive_and_its_address_lapses_with_it() {
        let folder = tempfile::tempdir().unwrap();
        let data = DataDir::open(folder.path()).unwrap();
        let mut claim = data.claim().unwrap();
        assert_eq!(data.announced().unwrap(), None);
        claim.announce("127.0.0.1:1").unwrap();
        assert!(matches!(data.claim(), Err(Error::InUse(_))));
        assert_eq!(data.announced().unwrap().unwrap(), "127.0.0.1:1");
        drop(claim);
        let _next = data.claim().unwrap();
        assert_eq!(data.announced().unwrap(), None);
    }
}
