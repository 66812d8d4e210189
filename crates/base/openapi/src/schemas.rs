//! Messages and enums as the JSON Schema of their proto3 JSON.

use std::collections::BTreeMap;

use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    field_descriptor_proto::{Label, Type},
    source_code_info::Location,
};
use serde_json::{Map, Value, json};

use crate::PACKAGE;

/// The numbers of `message_type`, `field` and `nested_type` in descriptor.proto.
const MESSAGE: i32 = 4;
const FIELD: i32 = 2;
const NESTED: i32 = 3;

#[derive(Clone, Copy)]
pub struct Comments<'a>(&'a [Location]);

impl<'a> Comments<'a> {
    pub fn of(file: &'a FileDescriptorProto) -> Self {
        Self(
            file.source_code_info
                .as_ref()
                .map_or(&[], |info| &info.location),
        )
    }

    pub fn at(self, path: &[i32]) -> String {
        let location = self.0.iter().find(|location| location.path == path);
        let lines = location.map_or("", Location::leading_comments).lines();
        lines.map(str::trim).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone)]
struct Message<'a> {
    descriptor: &'a DescriptorProto,
    comments: Comments<'a>,
    path: Vec<i32>,
}

/// By name within the package.
#[derive(Default)]
pub struct Schemas<'a> {
    messages: BTreeMap<String, Message<'a>>,
    enums: BTreeMap<String, &'a EnumDescriptorProto>,
    used: Map<String, Value>,
}

impl<'a> Schemas<'a> {
    pub fn of(files: impl Iterator<Item = &'a FileDescriptorProto>) -> Self {
        let mut schemas = Self::default();
        for file in files {
            schemas.list(
                "",
                &file.message_type,
                &file.enum_type,
                Comments::of(file),
                &[MESSAGE],
            );
        }
        schemas
    }

    fn list(
        &mut self,
        scope: &str,
        messages: &'a [DescriptorProto],
        enums: &'a [EnumDescriptorProto],
        comments: Comments<'a>,
        path: &[i32],
    ) {
        self.enums
            .extend(enums.iter().map(|it| ([scope, it.name()].concat(), it)));
        for (at, descriptor) in (0..).zip(messages) {
            let (name, path) = ([scope, descriptor.name()].concat(), [path, &[at]].concat());
            let (scope, inner) = (format!("{name}."), [&path[..], &[NESTED]].concat());
            self.list(
                &scope,
                &descriptor.nested_type,
                &descriptor.enum_type,
                comments,
                &inner,
            );
            self.messages.insert(
                name,
                Message {
                    descriptor,
                    comments,
                    path,
                },
            );
        }
    }

    /// Those that have been referred to.
    pub fn used(self) -> Map<String, Value> {
        self.used
    }

    pub fn reference(&mut self, full_name: &str) -> Value {
        let name = short(full_name);
        if !self.used.contains_key(name) {
            // Reserved first, since a message may hold itself.
            self.used.insert(name.into(), Value::Null);
            self.used[name] = self.schema(name);
        }
        json!({"$ref": format!("#/components/schemas/{name}")})
    }

    pub fn fields(&mut self, name: &str) -> Vec<(&'a FieldDescriptorProto, Value)> {
        let Message {
            descriptor,
            comments,
            path,
        } = self.messages[short(name)].clone();
        let field = |(at, field)| {
            let comment = comments.at(&[&path[..], &[FIELD, at]].concat());
            (field, described(self.field(field), comment))
        };
        (0..).zip(&descriptor.field).map(field).collect()
    }

    fn schema(&mut self, name: &str) -> Value {
        if let Some(descriptor) = self.enums.get(name) {
            let values: Vec<_> = descriptor.value.iter().map(|value| value.name()).collect();
            return json!({"type": "string", "enum": values});
        }
        let fields = self.fields(name).into_iter();
        let properties: Map<_, _> = fields
            .map(|(field, schema)| (field.json_name().into(), schema))
            .collect();
        let Message { comments, path, .. } = &self.messages[name];
        described(
            json!({"type": "object", "properties": properties}),
            comments.at(path),
        )
    }

    fn field(&mut self, field: &FieldDescriptorProto) -> Value {
        let message = self
            .messages
            .get(short(field.type_name()))
            .map(|it| it.descriptor);
        if let Some(entry) =
            message.filter(|it| it.options.as_ref().is_some_and(|it| it.map_entry()))
        {
            return json!({"type": "object", "additionalProperties": self.field(&entry.field[1])});
        }
        let one = match field.r#type() {
            Type::Message | Type::Enum | Type::Group => self.reference(field.type_name()),
            Type::String => json!({"type": "string"}),
            Type::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
            Type::Bool => json!({"type": "boolean"}),
            Type::Double | Type::Float => json!({"type": "number"}),
            Type::Int64 | Type::Uint64 | Type::Sint64 | Type::Fixed64 | Type::Sfixed64 => {
                json!({"type": "string", "format": "int64"})
            }
            Type::Int32 | Type::Uint32 | Type::Sint32 | Type::Fixed32 | Type::Sfixed32 => {
                json!({"type": "integer"})
            }
        };
        match field.label() {
            Label::Repeated => json!({"type": "array", "items": one}),
            _ => one,
        }
    }
}

fn short(name: &str) -> &str {
    name.trim_start_matches('.')
        .trim_start_matches(PACKAGE)
        .trim_start_matches('.')
}

fn described(mut schema: Value, comment: String) -> Value {
    if !comment.is_empty() {
        schema["description"] = comment.into();
    }
    schema
}
