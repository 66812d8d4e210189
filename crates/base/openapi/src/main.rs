//! Prints the OpenAPI description of the HTTP API. An rpc's comment starts with its route, as in `GET /v1/orders/{id}`.

mod schemas;

use prost::Message;
use prost_types::{FileDescriptorSet, MethodDescriptorProto};
use serde_json::{Value, json};

use self::schemas::{Comments, Schemas};

const PACKAGE: &str = "floorwalker.v1";
/// The numbers of `service` and `method` in descriptor.proto.
const SERVICE: i32 = 6;
const METHOD: i32 = 2;

fn main() {
    println!("{:#}", document());
}

fn document() -> Value {
    let set = FileDescriptorSet::decode(protocol::DESCRIPTORS).expect("the build wrote them");
    let files = || set.file.iter().filter(|file| file.package() == PACKAGE);
    let mut schemas = Schemas::of(files());
    let (mut paths, mut tags) = (json!({}), Vec::new());
    for file in files() {
        let comments = Comments::of(file);
        for (at, service) in (0..).zip(&file.service) {
            tags.push(json!({"name": service.name(), "description": comments.at(&[SERVICE, at])}));
            for (place, method) in (0..).zip(&service.method) {
                let comment = comments.at(&[SERVICE, at, METHOD, place]);
                if let Some(route) = Route::read(&comment) {
                    let mut operation = route.operation(method, &mut schemas);
                    operation["operationId"] =
                        format!("{}_{}", service.name(), method.name()).into();
                    operation["tags"] = json!([service.name()]);
                    paths[route.path][route.verb.to_lowercase()] = operation;
                }
            }
        }
    }
    let bearer = |about| json!({"type": "http", "scheme": "bearer", "description": about});
    let header = |name| json!({"type": "apiKey", "in": "header", "name": name});
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Floorwalker",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Generated from proto/floorwalker/v1 by `make openapi`.",
        },
        "servers": [{"url": "http://127.0.0.1:8080"}],
        "tags": tags,
        "paths": paths,
        "components": {
            "schemas": schemas.used(),
            "responses": {"Refusal": {
                "description": "The call was refused.",
                "content": {"application/json": {"schema": {
                    "type": "object",
                    "properties": {"errorCode": {"type": "string"}, "message": {"type": "string"}},
                }}},
            }},
            "securitySchemes": {
                "shopper": bearer("A shopper's token."),
                "gateway": bearer("A gateway's key."),
                "staff": bearer("A staff key, or the token of a member of staff."),
                "customer": header("floorwalker-customer"),
                "guest": header("floorwalker-guest"),
            },
        },
    })
}

struct Route<'a> {
    verb: &'a str,
    path: &'a str,
    comment: &'a str,
}

impl<'a> Route<'a> {
    fn read(comment: &'a str) -> Option<Self> {
        let mut words = comment.split_whitespace();
        let (verb, path) = (
            words.next()?,
            words.next()?.trim_end_matches([',', '.', ';', ':']),
        );
        let is_route =
            ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&verb) && path.starts_with('/');
        is_route.then_some(Self {
            verb,
            path,
            comment,
        })
    }

    fn operation(&self, method: &MethodDescriptorProto, schemas: &mut Schemas) -> Value {
        let is_upload = self.comment.contains("itself as the body");
        let has_json = !is_upload && !["GET", "DELETE"].contains(&self.verb);
        let mut parameters = Vec::new();
        for (field, schema) in schemas.fields(method.input_type()) {
            if self.path.contains(&format!("{{{}}}", field.name())) {
                parameters.push(
                    json!({"name": field.name(), "in": "path", "required": true, "schema": schema}),
                );
            } else if !has_json && schema.get("contentEncoding").is_none() {
                parameters
                    .push(json!({"name": field.json_name(), "in": "query", "schema": schema}));
            }
        }
        let media = if method.server_streaming() {
            "text/event-stream"
        } else {
            "application/json"
        };
        let status = if self.comment.contains("answers 202") {
            "202"
        } else {
            "200"
        };
        let mut operation = json!({
            "description": self.comment,
            "security": self.security(),
            "parameters": parameters,
            "responses": {
                status: {"description": "Done.", "content": {media: {"schema": schemas.reference(method.output_type())}}},
                "default": {"$ref": "#/components/responses/Refusal"},
            },
        });
        if is_upload {
            operation["requestBody"] = json!({"content": {"application/octet-stream": {}}});
        } else if has_json {
            let schema = schemas.reference(method.input_type());
            operation["requestBody"] = json!({"content": {"application/json": {"schema": schema}}});
        }
        operation
    }

    fn security(&self) -> Value {
        if self.comment.contains("with no key") {
            json!([])
        } else if self.path.starts_with("/v1/staff/") {
            json!([{"staff": []}])
        } else if self.comment.contains("a gateway's key") {
            json!([{"gateway": []}])
        } else {
            json!([{"shopper": []}, {"gateway": [], "customer": []}, {"gateway": [], "guest": []}])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_file_is_current() {
        let published = include_str!("../../../../docs/openapi.json");
        let published: Value = serde_json::from_str(published).unwrap();
        assert!(published == document(), "run `make openapi`");
    }

    #[test]
    fn every_part_of_a_path_is_a_field_of_its_request() {
        let document = document();
        for (path, verbs) in document["paths"].as_object().unwrap() {
            for operation in verbs.as_object().unwrap().values() {
                let parameters = operation["parameters"].as_array().unwrap().iter();
                let in_path = parameters.filter(|parameter| parameter["in"] == "path");
                assert_eq!(in_path.count(), path.matches('{').count(), "{path}");
            }
        }
        let money = &document["components"]["schemas"]["Money"];
        assert_eq!(money["properties"]["minorUnits"]["type"], "string");
    }
}
