//! The product's source, without its tests: its constants, functions and macros by name, and its SQL-like literals.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

use crate::value::looks_like_sql;

const NOT_PRODUCT: [&str; 6] = [
    "examples",
    "node_modules",
    "target",
    "tests",
    "tests.rs",
    "build.rs",
];

/// Every file and folder below `root` that is the product's.
pub fn paths(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || NOT_PRODUCT.contains(&&*name) {
            continue;
        }
        found.push(entry.path());
        if entry.file_type().unwrap().is_dir() {
            found.extend(paths(&entry.path()));
        }
    }
    found.sort();
    found
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Rc<Path>,
    pub line: usize,
    /// The function around it.
    pub function: String,
}

pub struct Named<T> {
    pub file: Rc<Path>,
    /// The type whose `impl` has it, or else its module.
    owner: String,
    pub item: T,
}

pub struct Names<T>(pub HashMap<String, Vec<Named<T>>>);

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Names<T> {
    /// What `path` means in `file`: the nearest item of that name, if no other is as near.
    pub fn find(&self, path: &[String], file: &Path) -> Option<&Named<T>> {
        self.find_among(path, file, |_| true)
    }

    pub fn find_among(
        &self,
        path: &[String],
        file: &Path,
        fits: impl Fn(&T) -> bool,
    ) -> Option<&Named<T>> {
        let (name, path) = path.split_last()?;
        let owner = path.last().filter(|owner| *owner != "Self");
        let is_type = owner.is_some_and(|owner| owner.starts_with(char::is_uppercase));
        let nearness = |named: &Named<T>| {
            let shared = named.file.iter().zip(file).take_while(|(a, b)| a == b);
            let spelt = path
                .iter()
                .filter(|part| named.file.iter().any(|own| own == &***part));
            (Some(&named.owner) == owner, spelt.count(), shared.count())
        };
        let named = self.0.get(name)?.iter().filter(|named| fits(&named.item));
        let mut named = Vec::from_iter(named.filter(|named| !is_type || nearness(named).0));
        named.sort_by_key(|named| nearness(named));
        let nearest = named.pop()?;
        let is_tied = named.pop().map(nearness) == Some(nearness(nearest));
        (!is_tied).then_some(nearest)
    }
}

#[derive(Default)]
pub struct Source {
    pub constants: Names<syn::Expr>,
    pub functions: Names<(syn::Signature, syn::Block)>,
    pub macros: Names<TokenStream>,
    pub sql_literals: Vec<(Place, String)>,
    /// The whole path of each name that a file imports.
    imports: HashMap<(Rc<Path>, String), Vec<String>>,
}

impl Source {
    pub fn read(root: &Path) -> Self {
        let mut source = Self::default();
        for path in paths(root) {
            if path.extension().is_some_and(|extension| extension == "rs") {
                let code = fs::read_to_string(&path).unwrap();
                source.add(path.strip_prefix(root).unwrap(), &code);
            }
        }
        source
    }

    pub fn in_full(&self, path: &[String], file: &Rc<Path>) -> Vec<String> {
        let start = self.imports.get(&(file.clone(), path[0].clone()));
        [start.map_or(&path[..1], Vec::as_slice), &path[1..]].concat()
    }

    pub fn add(&mut self, file: &Path, code: &str) {
        let parsed = syn::parse_file(code).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let module = file.with_extension("");
        let module = module.iter().rfind(|part| *part != "mod").unwrap();
        let mut reader = Reader {
            source: self,
            file: file.into(),
            owner: module.to_string_lossy().into(),
            function: String::new(),
        };
        reader.visit_file(&parsed);
    }
}

struct Reader<'a> {
    source: &'a mut Source,
    file: Rc<Path>,
    owner: String,
    function: String,
}

impl Reader<'_> {
    fn name<T>(&mut self, names: fn(&mut Source) -> &mut Names<T>, name: &syn::Ident, item: T) {
        let (file, owner) = (self.file.clone(), self.owner.clone());
        let namesakes = names(self.source).0.entry(name.to_string()).or_default();
        namesakes.push(Named { file, owner, item });
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let function = (signature.clone(), body.clone());
        self.name(|source| &mut source.functions, &signature.ident, function);
        let outer = std::mem::replace(&mut self.function, signature.ident.to_string());
        self.visit_block(body);
        self.function = outer;
    }

    fn import(&mut self, tree: &syn::UseTree, before: &[String]) {
        let then = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(it) => self.import(&it.tree, &then(&it.ident)),
            syn::UseTree::Group(it) => it.items.iter().for_each(|it| self.import(it, before)),
            syn::UseTree::Name(it) => {
                let name = (self.file.clone(), it.ident.to_string());
                self.source.imports.insert(name, then(&it.ident));
            }
            _ => {}
        }
    }

    fn constant(&mut self, name: &syn::Ident, value: &syn::Expr) {
        self.name(|source| &mut source.constants, name, value.clone());
        self.visit_expr(value);
    }
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes.iter().flat_map(|it| it.meta.require_list());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Visit<'_> for Reader<'_> {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(it) if is_for_tests(&it.attrs) => {}
            syn::Item::Fn(it) if is_for_tests(&it.attrs) => {}
            syn::Item::Fn(it) => self.function(&it.sig, &it.block),
            syn::Item::Use(it) => self.import(&it.tree, &[]),
            syn::Item::Const(it) => self.constant(&it.ident, &it.expr),
            syn::Item::Static(it) => self.constant(&it.ident, &it.expr),
            syn::Item::Macro(it) => {
                if let Some(name) = &it.ident {
                    self.name(|source| &mut source.macros, name, it.mac.tokens.clone());
                }
                self.visit_macro(&it.mac);
            }
            syn::Item::Impl(it) => {
                let outer = self.owner.clone();
                if let syn::Type::Path(owner) = &*it.self_ty {
                    self.owner = owner.path.segments.last().unwrap().ident.to_string();
                }
                visit::visit_item_impl(self, it);
                self.owner = outer;
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.function(&it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        if let Some(body) = &it.default {
            self.function(&it.sig, body);
        }
    }

    fn visit_impl_item_const(&mut self, it: &syn::ImplItemConst) {
        self.constant(&it.ident, &it.expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let mut tokens = Vec::from_iter(call.tokens.clone());
        while let Some(token) = tokens.pop() {
            match token {
                TokenTree::Group(group) => tokens.extend(group.stream()),
                TokenTree::Literal(literal) => self.visit_lit(&syn::Lit::new(literal)),
                _ => {}
            }
        }
    }

    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        if looks_like_sql(&literal.value()) {
            let place = Place {
                file: self.file.clone(),
                line: literal.span().start().line,
                function: self.function.clone(),
            };
            self.source.sql_literals.push((place, literal.value()));
        }
    }
}
