//! The macros that statements are put together with.

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::{Expr, Token, parse::Parser, punctuated::Punctuated};

use crate::value::{Text, Value};

pub fn arguments(tokens: TokenStream) -> Option<Vec<Expr>> {
    let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens);
    list.ok().map(Vec::from_iter)
}

/// What `format!` makes. `argument` gives the value for a pair of braces, by what stands between them.
pub fn format(template: Text, mut argument: impl FnMut(&str) -> Value) -> Value {
    let (mut rest, literals) = (&*template.text, template.literals);
    let mut made = Value::Text(Text {
        text: String::new(),
        literals,
    });
    while let Some(at) = rest.find(['{', '}']) {
        let (before, brace, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
        let inserted;
        (inserted, rest) = match (after.strip_prefix(brace), after.split_once('}')) {
            (Some(after), _) => (Value::literal(brace), after),
            (None, Some((name, after))) => (argument(name), after),
            (None, None) => return Value::Unknown,
        };
        made = made.followed_by(&Value::literal(before));
        made = made.followed_by(&inserted);
    }
    made.followed_by(&Value::literal(rest))
}

/// Expands a `macro_rules!` that has one rule, whose parameters are one token each.
pub fn expand(rules: &TokenStream, given: TokenStream) -> Option<Expr> {
    let mut groups = rules.clone().into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    let (Some(pattern), Some(body), None) = (groups.next(), groups.next(), groups.next()) else {
        return None;
    };
    let pattern = Vec::from_iter(pattern.into_iter().map(|token| token.to_string()));
    let names = pattern.windows(2).filter(|pair| pair[0] == "$");
    let names = Vec::from_iter(names.map(|pair| &pair[1]));
    let given = Vec::from_iter(given.into_iter().filter(|token| token.to_string() != ","));
    if names.len() != given.len() {
        return None;
    }
    let parameters = Vec::from_iter(names.into_iter().zip(given));
    syn::parse2(substitute(body, &parameters)?).ok()
}

fn substitute(body: TokenStream, parameters: &[(&String, TokenTree)]) -> Option<TokenStream> {
    let (mut tokens, mut made) = (body.into_iter(), TokenStream::new());
    while let Some(token) = tokens.next() {
        made.extend([match token {
            TokenTree::Punct(sign) if sign.as_char() == '$' => {
                let name = tokens.next()?.to_string();
                parameters.iter().find(|it| *it.0 == name)?.1.clone()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), substitute(group.stream(), parameters)?).into()
            }
            token => token,
        }]);
    }
    Some(made)
}
