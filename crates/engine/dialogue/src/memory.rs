//! A session's memory: three namespaces with one writer each, and fields that name their readers.

use std::collections::BTreeMap;

use protocol::bus::Memory;
use serde::Deserialize;

const MAX_FIELD_BYTES: usize = 4096;

type Fields = BTreeMap<String, Field>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemorySchema {
    user: Fields,
    agent: Fields,
    system: Fields,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Field {
    readers: Vec<String>,
    patched_by: Vec<String>,
}

impl MemorySchema {
    /// What `reader` may see. A field that the schema does not name reaches nobody.
    pub fn view(&self, memory: &Memory, reader: &str) -> BTreeMap<String, String> {
        [
            (&self.user, &memory.user),
            (&self.agent, &memory.agent),
            (&self.system, &memory.system),
        ]
        .into_iter()
        .flat_map(|(fields, values)| {
            values.iter().filter(|(name, _)| {
                fields
                    .get(*name)
                    .is_some_and(|field| names(&field.readers, reader))
            })
        })
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
    }

    /// Applies an agent's patch, and returns the fields that it may not write or that are too large.
    pub(crate) fn patch(
        &self,
        memory: &mut Memory,
        agent: &str,
        patch: BTreeMap<String, String>,
    ) -> Vec<String> {
        let mut refused = Vec::new();
        for (name, value) in patch {
            let allowed = self
                .agent
                .get(&name)
                .is_some_and(|field| names(&field.patched_by, agent));
            if !allowed || value.len() > MAX_FIELD_BYTES {
                refused.push(name);
            } else if value.is_empty() {
                memory.agent.remove(&name);
            } else {
                memory.agent.insert(name, value);
            }
        }
        refused
    }
}

fn names(agents: &[String], agent: &str) -> bool {
    agents.iter().any(|name| name == agent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_written_and_read_only_by_those_named() {
        let schema: MemorySchema = toml::from_str(
            "agent.amount = { patched_by = ['cashier'], readers = ['cashier'] }\nsystem.mode.readers = ['guide']",
        )
        .unwrap();
        let mut memory = Memory::default();
        let patch = |name: &str| BTreeMap::from([(name.to_owned(), "9".to_owned())]);
        assert_eq!(
            schema.patch(&mut memory, "guide", patch("amount")),
            ["amount"]
        );
        assert_eq!(
            schema.patch(&mut memory, "cashier", patch("mode")),
            ["mode"]
        );
        assert!(
            schema
                .patch(&mut memory, "cashier", patch("amount"))
                .is_empty()
        );
        assert_eq!(schema.view(&memory, "cashier"), patch("amount"));
        assert!(schema.view(&memory, "guide").is_empty());
    }
}
