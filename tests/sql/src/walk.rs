//! Follows texts through a function: its variables, constants, branches and loops over tables.

use syn::{
    Expr, Lit, Member, Pat, Stmt,
    visit::{self, Visit},
};

use crate::{
    calls::Statements,
    source::{Named, Place, Source},
    value::Value,
};

/// Of calls and constants within each other, which may be recursive.
const MAX_DEPTH: usize = 8;

pub struct Walk<'a> {
    pub source: &'a Source,
    pub found: &'a mut Statements,
    pub place: Place,
    /// The call that a statement was handed down from.
    pub caller: Option<Place>,
    pub locals: Vec<(String, Value)>,
    pub depth: usize,
}

pub fn names(path: &syn::Path) -> Vec<String> {
    let segments = path.segments.iter();
    segments.map(|segment| segment.ident.to_string()).collect()
}

fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.to_string(),
        Member::Unnamed(number) => number.index.to_string(),
    }
}

impl Walk<'_> {
    /// Walks another item, which sees none of this one's variables.
    pub fn enter<T>(&mut self, named: &Named<T>, walk: impl FnOnce(&mut Walk) -> Value) -> Value {
        if self.depth == MAX_DEPTH {
            return Value::Unknown;
        }
        walk(&mut Walk {
            source: self.source,
            found: self.found,
            place: Place {
                file: named.file.clone(),
                ..self.place.clone()
            },
            caller: self.caller.clone().or(Some(self.place.clone())),
            locals: Vec::new(),
            depth: self.depth + 1,
        })
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.locals.len();
        let value = walk(self);
        self.locals.truncate(outer);
        value
    }

    pub fn block(&mut self, block: &syn::Block) -> Value {
        self.scoped(|walk| {
            let values = block.stmts.iter().map(|line| walk.statement(line));
            values.reduce(|_, last| last).unwrap_or(Value::Unknown)
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Value {
        match statement {
            Stmt::Expr(expression, _) => return self.value(expression),
            Stmt::Macro(call) => return self.macro_call(&call.mac),
            Stmt::Local(local) => {
                let value = local.init.as_ref().map_or(Value::Unknown, |init| {
                    let value = self.value(&init.expr);
                    init.diverge.iter().for_each(|it| self.visit_expr(&it.1));
                    value
                });
                self.bind(&local.pat, &value);
            }
            Stmt::Item(syn::Item::Const(constant)) => {
                let value = self.value(&constant.expr);
                self.locals.push((constant.ident.to_string(), value));
            }
            Stmt::Item(_) => {}
        }
        Value::Unknown
    }

    pub fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        expressions.into_iter().map(|it| self.value(it)).collect()
    }

    pub fn value(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Lit(it) => match &it.lit {
                Lit::Str(text) => Value::literal(text.value()),
                Lit::Int(number) => Value::literal(number.base10_digits()),
                _ => Value::Unknown,
            },
            Expr::Path(it) => self.named(&names(&it.path)),
            Expr::Paren(it) => self.value(&it.expr),
            Expr::Reference(it) => self.value(&it.expr),
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => self.value(&it.expr),
            Expr::Field(it) => self.value(&it.base).field(&member_name(&it.member)),
            Expr::Tuple(it) => Value::numbered("", self.values(&it.elems)),
            Expr::Array(it) => Value::numbered("", self.values(&it.elems)),
            Expr::Struct(it) => {
                it.rest.iter().for_each(|rest| self.visit_expr(rest));
                let fields = it.fields.iter();
                let fields = fields.map(|it| (member_name(&it.member), self.value(&it.expr)));
                Value::Data(names(&it.path).pop().unwrap(), fields.collect())
            }
            Expr::Block(it) => self.block(&it.block),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::If(it) => self.scoped(|walk| {
                walk.value(&it.cond);
                let mut values = vec![walk.block(&it.then_branch)];
                values.extend(it.else_branch.iter().map(|other| walk.value(&other.1)));
                Value::either(values)
            }),
            Expr::Match(it) => self.arms(it),
            Expr::Let(it) => {
                let value = self.value(&it.expr);
                self.bind(&it.pat, &value);
                Value::Unknown
            }
            Expr::ForLoop(it) => {
                for item in self.value(&it.expr).items() {
                    self.scoped(|walk| {
                        walk.bind(&it.pat, &item);
                        walk.block(&it.body)
                    });
                }
                Value::Unknown
            }
            Expr::Closure(it) => self.scoped(|walk| {
                for input in &it.inputs {
                    walk.bind(input, &Value::Unknown);
                }
                Value::numbered("closure", vec![walk.value(&it.body)])
            }),
            _ => {
                visit::visit_expr(self, expression);
                Value::Unknown
            }
        }
    }

    pub fn named(&mut self, path: &[String]) -> Value {
        let name = path.last().unwrap();
        let local = self.locals.iter().rfind(|(local, _)| local == name);
        let in_full = self.source.in_full(path, &self.place.file);
        if let Some((_, value)) = local.filter(|_| path.len() == 1) {
            value.clone()
        } else if path == ["i64", "MAX"] {
            Value::literal(i64::MAX)
        } else if let Some(constant) = self.source.constants.find(&in_full, &self.place.file) {
            self.enter(constant, |walk| walk.value(&constant.item))
        } else if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) {
            Value::numbered(name, Vec::new())
        } else {
            Value::Unknown
        }
    }

    fn arms(&mut self, choice: &syn::ExprMatch) -> Value {
        let (matched, mut values) = (self.value(&choice.expr), Vec::new());
        for arm in &choice.arms {
            let outer = self.locals.len();
            let fits = self.bind(&arm.pat, &matched);
            if fits != Some(false) {
                arm.guard.iter().for_each(|guard| self.visit_expr(&guard.1));
                let value = self.value(&arm.body);
                if !matches!(
                    *arm.body,
                    Expr::Return(_) | Expr::Continue(_) | Expr::Break(_)
                ) {
                    values.push(value);
                }
            }
            self.locals.truncate(outer);
            if fits == Some(true) && arm.guard.is_none() {
                break;
            }
        }
        Value::either(values)
    }

    /// Gives the pattern's variables their values, and says whether it fits, if that is known.
    pub fn bind(&mut self, pattern: &Pat, value: &Value) -> Option<bool> {
        let expected = match pattern {
            Pat::Type(it) => return self.bind(&it.pat, value),
            Pat::Reference(it) => return self.bind(&it.pat, value),
            Pat::Ident(it) if it.ident.to_string().starts_with(char::is_uppercase) => {
                self.named(&[it.ident.to_string()])
            }
            Pat::Ident(it) => {
                // Changes are followed only in a builder.
                let is_known = it.mutability.is_none() || matches!(value, Value::Builder(_));
                let value = if is_known { value } else { &Value::Unknown };
                self.locals.push((it.ident.to_string(), value.clone()));
                return None;
            }
            Pat::Path(it) => self.named(&names(&it.path)),
            Pat::Tuple(it) => {
                self.bind_in_order(&it.elems, value);
                return None;
            }
            Pat::TupleStruct(it) => {
                self.bind_in_order(&it.elems, value);
                let is_other =
                    matches!(value, Value::Data(name, _) if names(&it.path).last() != Some(name));
                return is_other.then_some(false);
            }
            Pat::Struct(it) => {
                for field in &it.fields {
                    self.bind(&field.pat, &value.field(&member_name(&field.member)));
                }
                return None;
            }
            _ => {
                visit::visit_pat(self, pattern);
                return None;
            }
        };
        match (&expected, value) {
            (Value::Text(a), Value::Text(b)) => Some(a.text == b.text),
            (Value::Data(a, fields), Value::Data(b, _)) if fields.is_empty() => Some(a == b),
            _ => None,
        }
    }

    fn bind_in_order<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pat>, value: &Value) {
        let mut value = value;
        for (number, pattern) in patterns.into_iter().enumerate() {
            if matches!(pattern, Pat::Rest(_)) {
                value = &Value::Unknown;
            }
            self.bind(pattern, &value.field(&number.to_string()));
        }
    }
}

/// For the syntax that makes no text, and may hold some that does.
impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.value(expression);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.block(block);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.bind(pattern, &Value::Unknown);
    }
}
