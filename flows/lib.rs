//! Finds the folders `flows/AGENT/FLOW/` at build time, so that nothing has to list them.
//!
//! Each macro writes the list that one would write by hand, and a crate takes in only the files that it asks for.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use proc_macro::TokenStream;

/// Every flow, as `[("trade/order.cancel", include_str!("…/flow.toml")), …]`.
#[proc_macro]
pub fn definitions(_: TokenStream) -> TokenStream {
    array(&folders(), |it| {
        let place = format!("{}/{}", it.agent, it.flow);
        format!("({place:?}, {})", it.include("flow.toml"))
    })
}

/// Every flow's examples, as `[include_str!("…/examples.csv"), …]`.
#[proc_macro]
pub fn examples(_: TokenStream) -> TokenStream {
    array(&folders(), |it| it.include("examples.csv"))
}

/// `texts!("trade")`: the texts of that agent's flows, as `[[include_str!("…/zh.toml"), include_str!("…/en.toml")], …]`.
#[proc_macro]
pub fn texts(agent: TokenStream) -> TokenStream {
    let mut folders = folders_of(&agent.to_string());
    folders.retain(|it| it.has("zh.toml") || it.has("en.toml"));
    array(&folders, |it| {
        format!("[{}, {}]", it.include("zh.toml"), it.include("en.toml"))
    })
}

/// `handlers!("trade")`: for each of that agent's flows, `#[path = "…/handler.rs"] mod order_cancel;`.
#[proc_macro]
pub fn handlers(agent: TokenStream) -> TokenStream {
    let folders = folders_of(&agent.to_string());
    code(each(&folders, |it| it.declare("", "handler.rs")))
}

/// `dispatch!("trade", task, act(errand))`: calls the handler of the task's flow, as
/// `match task.flow.as_str() { "order.cancel" => Some(crate::order_cancel::act(errand).await), … _ => None }`.
#[proc_macro]
pub fn dispatch(arguments: TokenStream) -> TokenStream {
    let arguments = arguments.to_string();
    let [agent, task, call] = arguments.splitn(3, ',').collect::<Vec<_>>()[..] else {
        panic!("give the agent's name, the task and the call");
    };
    let arms = each(&folders_of(agent), |it| {
        let (flow, module) = (&it.flow, it.module());
        format!("{flow:?} => Some(crate::{module}::{call}.await),")
    });
    code(format!("match {task}.flow.as_str() {{ {arms} _ => None }}"))
}

/// For each flow with tools of its own, `#[path = "…/tools.rs"] pub mod order_place;`, and then
/// `const OF_FLOWS: &[Register] = &[order_place::register, …];`.
#[proc_macro]
pub fn tools(_: TokenStream) -> TokenStream {
    let mut folders = folders();
    folders.retain(|it| it.has("tools.rs"));
    let modules = each(&folders, |it| it.declare("pub", "tools.rs"));
    let functions = each(&folders, |it| format!("{}::register,", it.module()));
    code(format!(
        "{modules} const OF_FLOWS: &[Register] = &[{functions}];"
    ))
}

struct Folder {
    agent: String,
    flow: String,
    path: PathBuf,
}

impl Folder {
    fn has(&self, file: &str) -> bool {
        self.path.join(file).is_file()
    }

    fn include(&self, file: &str) -> String {
        format!("include_str!({:?})", self.path.join(file))
    }

    fn module(&self) -> String {
        self.flow.replace(['.', '-'], "_")
    }

    fn declare(&self, visibility: &str, file: &str) -> String {
        let path = self.path.join(file);
        format!("#[path = {path:?}] {visibility} mod {};", self.module())
    }
}

fn folders() -> Vec<Folder> {
    // From the calling crate and not from this one, whose build may have been moved.
    let caller = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let mut candidates = caller.ancestors().map(|folder| folder.join("flows"));
    let root = candidates.find(|root| root.join("lib.rs").is_file());
    let mut folders = Vec::new();
    for (agent, path) in subfolders(&root.expect("the crate is in the workspace")) {
        folders.extend(subfolders(&path).into_iter().map(|(flow, path)| Folder {
            agent: agent.clone(),
            flow,
            path,
        }));
    }
    folders.retain(|it| it.has("flow.toml"));
    folders
}

fn folders_of(quoted_agent: &str) -> Vec<Folder> {
    let mut folders = folders();
    folders.retain(|it| it.agent == quoted_agent.trim_matches(['"', ' ']));
    folders
}

fn subfolders(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut found: Vec<_> = entries
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", folder.display()))
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().into(), entry.path()))
        .filter(|(_, path)| path.is_dir())
        .collect();
    found.sort();
    found
}

fn each(folders: &[Folder], write: impl Fn(&Folder) -> String) -> String {
    folders.iter().map(write).collect()
}

fn array(folders: &[Folder], item: impl Fn(&Folder) -> String) -> TokenStream {
    code(format!("[{}]", each(folders, |it| item(it) + ",")))
}

fn code(source: String) -> TokenStream {
    source.parse().expect("the list is Rust")
}
