//! Finds the calls that send SQL, and the statements that reach them.

use std::collections::{BTreeMap, BTreeSet};

use syn::{Expr, FnArg, spanned::Spanned};

use crate::{
    macros,
    source::{Named, Place, Source},
    value::{Text, Value},
    walk::{Walk, names},
};

/// These give the text that they are given.
const WRAPPERS: [&str; 3] = ["AssertSqlSafe", "from", "into"];
const CONVERSIONS: [&str; 6] = ["as_str", "clone", "into", "iter", "to_owned", "to_string"];

#[derive(Default)]
pub struct Statements {
    /// Each statement, with every place that sends it.
    pub known: BTreeMap<String, BTreeSet<Place>>,
    unknown: BTreeSet<Place>,
    /// Calls whose statement is a parameter, and was followed from a caller.
    handed_down: BTreeSet<Place>,
    literals: BTreeSet<String>,
    /// Each builder's text so far, and its count of parameters.
    builders: Vec<(Value, usize)>,
}

impl Statements {
    pub fn of(source: &Source) -> Self {
        let mut found = Self::default();
        for function in source.functions.0.values().flatten() {
            let place = Place {
                file: function.file.clone(),
                line: 0,
                function: String::new(),
            };
            let mut walk = Walk {
                source,
                found: &mut found,
                place,
                caller: None,
                locals: Vec::new(),
                depth: 0,
            };
            walk.function(&function.item, &[]);
        }
        found
    }

    /// Calls that send a text which is not known, and SQL that was not followed to any call.
    pub fn escaped<'a>(&'a self, source: &'a Source) -> BTreeSet<&'a Place> {
        let literals = source.sql_literals.iter();
        let unsent = literals.filter(|(_, literal)| !self.literals.contains(literal));
        let unknown = self.unknown.difference(&self.handed_down);
        unknown.chain(unsent.map(|(place, _)| place)).collect()
    }
}

impl Walk<'_> {
    fn function(
        &mut self,
        (signature, body): &(syn::Signature, syn::Block),
        given: &[Value],
    ) -> Value {
        self.place.function = signature.ident.to_string();
        let inputs = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(input) => Some(&input.pat),
            FnArg::Receiver(_) => None,
        });
        for (number, input) in inputs.enumerate() {
            self.bind(input, given.get(number).unwrap_or(&Value::Unknown));
        }
        self.block(body)
    }

    /// Goes into a function of ours that is constant, or is given SQL.
    fn follow(&mut self, path: &[String], given: &[Value]) -> Value {
        let matters = |it: &&Named<(syn::Signature, _)>| {
            it.item.0.constness.is_some() || given.iter().any(Value::is_worth_following)
        };
        let fits = |(signature, _): &(syn::Signature, _)| {
            signature.inputs.len() == given.len() + usize::from(signature.receiver().is_some())
        };
        let function = self
            .source
            .functions
            .find_among(path, &self.place.file, fits);
        function.filter(matters).map_or(Value::Unknown, |function| {
            self.enter(function, |walk| walk.function(&function.item, given))
        })
    }

    fn send(&mut self, statement: &Value) -> Value {
        let Some(texts) = statement.texts() else {
            self.found.unknown.insert(self.place.clone());
            return Value::Unknown;
        };
        if self.caller.is_some() {
            self.found.handed_down.insert(self.place.clone());
        }
        for Text { text, literals } in texts {
            let places = self.found.known.entry(text).or_default();
            places.insert(self.caller.as_ref().unwrap_or(&self.place).clone());
            self.found.literals.extend(literals);
        }
        Value::Unknown
    }

    pub fn call(&mut self, call: &syn::ExprCall) -> Value {
        let given = self.values(&call.args);
        let Expr::Path(function) = &*call.func else {
            self.value(&call.func);
            return Value::Unknown;
        };
        self.place.line = function.span().start().line;
        let path = self
            .source
            .in_full(&names(&function.path), &self.place.file);
        let (name, first) = (path.last().unwrap(), given.first());
        let first = first.unwrap_or(&Value::Unknown);
        let is_sqlx = path[0] == "sqlx" || first.is_sql();
        if is_sqlx && (name.starts_with("query") || name == "raw_sql") {
            self.send(first)
        } else if path.contains(&"QueryBuilder".into()) {
            self.found.builders.push((first.clone(), 0));
            Value::Builder(self.found.builders.len() - 1)
        } else if WRAPPERS.contains(&&**name) && first.texts().is_some() {
            first.clone()
        } else if name == "AssertSqlSafe" {
            // Whatever call this is given to sends it.
            self.send(first)
        } else if name.starts_with(char::is_uppercase) {
            Value::numbered(name, given)
        } else {
            self.follow(&path, &given)
        }
    }

    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Value {
        let (receiver, given) = (self.value(&call.receiver), self.values(&call.args));
        self.place.line = call.method.span().start().line;
        let name = call.method.to_string();
        match (&*name, &receiver, &given[..]) {
            (_, &Value::Builder(number), _) => self.build(number, &name, &given),
            ("begin_with" | "copy_in_raw" | "copy_out_raw", _, [sql]) => self.send(sql),
            (_, _, [sql]) if sql.is_sql() && (name == "execute" || name.starts_with("fetch")) => {
                self.send(sql)
            }
            ("replace", _, [Value::Text(old), Value::Text(new)]) => receiver.map_texts(|whole| {
                let text = whole.text.replace(&old.text, &new.text);
                Value::Text(Text { text, ..whole })
            }),
            ("chain", _, [more]) => Value::numbered("", [receiver.items(), more.items()].concat()),
            ("map_or", _, [other, closure]) => {
                Value::either(vec![other.clone(), closure.field("0")])
            }
            _ if CONVERSIONS.contains(&&*name) => receiver,
            _ if given.iter().any(Value::is_worth_following) => self.follow(&[name], &given),
            _ => Value::Unknown,
        }
    }

    /// Every branch is walked, so a builder's statement has all of its optional clauses.
    fn build(&mut self, number: usize, method: &str, given: &[Value]) -> Value {
        let (text, parameters) = &mut self.found.builders[number];
        *text = match (method, given) {
            ("push", [more]) => text.followed_by(more),
            ("push_bind", _) => {
                *parameters += 1;
                text.followed_by(&Value::literal(format!("${parameters}")))
            }
            _ if method.starts_with("build") => {
                let text = text.clone();
                return self.send(&text);
            }
            _ => Value::Unknown,
        };
        Value::Builder(number)
    }

    pub fn macro_call(&mut self, call: &syn::Macro) -> Value {
        let path = names(&call.path);
        let rules = self.source.macros.find(&path, &self.place.file);
        if let Some(body) = rules.and_then(|it| macros::expand(&it.item, call.tokens.clone())) {
            return self.value(&body);
        }
        let Some(arguments) = macros::arguments(call.tokens.clone()) else {
            if call.tokens.to_string().contains("sqlx :: query") {
                self.place.line = call.path.span().start().line;
                self.send(&Value::Unknown);
            }
            return Value::Unknown;
        };
        let given = self.values(&arguments);
        match (&**path.last().unwrap(), &given[..]) {
            ("concat", _) => {
                let whole = given.into_iter().reduce(|a, b| a.followed_by(&b));
                whole.unwrap_or(Value::Unknown)
            }
            ("format" | "format_args", [Value::Text(template), rest @ ..]) => {
                let mut rest = rest.iter().cloned();
                macros::format(template.clone(), |name| match name {
                    "" => rest.next().unwrap_or(Value::Unknown),
                    name => self.named(&[name.into()]),
                })
            }
            _ => Value::Unknown,
        }
    }
}
