//! What arrives at the API.

use serde_json::{Value, json};

use super::{Served, with_paths};

fn number(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[tokio::test]
async fn lists_and_objects_are_written_in_each_parameters_style() {
    let api = Served::paths(
        "
/find/{simple}/{label}/{matrix}:
  get:
    operationId: find
    parameters:
      - { in: path, name: simple, schema: { type: array } }
      - { in: path, name: label, style: label, explode: true, schema: { type: array } }
      - { in: path, name: matrix, style: matrix, explode: true, schema: { type: object } }
      - { in: query, name: each, schema: { type: array } }
      - { in: query, name: tags, style: form, explode: false, schema: { type: array } }
      - { in: query, name: ids, style: pipeDelimited, schema: { type: array } }
      - { in: query, name: words, style: spaceDelimited, schema: { type: array } }
      - { in: query, name: page, schema: { type: object } }
      - { in: query, name: filter, style: deepObject, schema: { type: object } }
      - { in: query, name: where, content: { application/json: { schema: { type: object } } } }
      - { in: query, name: link, allowReserved: true, schema: { type: string } }
      - { in: header, name: X-Tags, schema: { type: array } }
      - { in: cookie, name: theme, schema: { type: string } }
      - { in: cookie, name: size, schema: { type: integer } }",
    )
    .await;
    let arguments = json!({
        "simple": ["mon", "tue"], "label": [1, 2], "matrix": { "x": 1, "y": "a b" },
        "each": ["a", "b"], "tags": ["a", "b,c"], "ids": ["a", "b"], "words": ["a", "b"],
        "page": { "size": 5, "sort": ["up", "down"] }, "filter": { "age": { "gt": 3 } }, "where": { "a": true },
        "link": "a/b?c&d", "X-Tags": ["a", "b"], "theme": "dark; admin=1", "size": 2,
    });
    let request = api.send("find", arguments).await;
    assert_eq!(
        request.line(),
        "GET /find/mon,tue/.1.2/;x=1;y=a%20b?each=a&each=b&tags=a,b%2Cc&ids=a%7Cb&words=a%20b&size=5&sort=up\
         &sort=down&filter%5Bage%5D%5Bgt%5D=3&where=%7B%22a%22%3Atrue%7D&link=a/b?c%26d"
    );
    assert_eq!(request.header("x-tags"), Some("a,b"));
    assert_eq!(request.header("cookie"), Some("theme=dark%3B%20admin=1; size=2"));
}

#[tokio::test]
async fn numbers_keep_every_digit_and_are_written_plainly() {
    let api = Served::paths(
        "
/items/{id}:
  put:
    operationId: put
    parameters: [{ in: path, name: id, schema: { type: integer, format: int64 } }]
    requestBody: { content: { application/json: { schema: { properties: { parent: { type: integer } } } } } }",
    )
    .await;
    assert_eq!(api.send("put", json!({ "id": number("2.1e7") })).await.line(), "PUT /items/21000000");
    let arguments =
        json!({ "id": "1915883588174806058", "parent": number("123456789012345678901234567890") });
    let request = api.send("put", arguments).await;
    assert_eq!(request.line(), "PUT /items/1915883588174806058");
    assert_eq!(request.text(), r#"{"parent":123456789012345678901234567890}"#);
}

#[tokio::test]
async fn a_path_value_is_one_segment_unless_its_parameter_keeps_slashes() {
    let api = Served::paths(
        "
/items/{id}/notes:
  get: { operationId: one, parameters: [{ in: path, name: id, schema: { type: string } }] }
/files/{id}:
  get: { operationId: many, parameters: [{ in: path, name: id, allowReserved: true, schema: { type: string } }] }",
    )
    .await;
    for (id, segment) in
        [("a b", "a%20b"), ("a?x=1", "a%3Fx%3D1"), ("../other", "..%2Fother"), ("%2e%2e", "%252e%252e")]
    {
        assert_eq!(api.send("one", json!({ "id": id })).await.target, format!("/items/{segment}/notes"));
    }
    for arguments in
        [json!({ "id": "." }), json!({ "id": ".." }), json!({ "id": "" }), json!({ "id": null }), json!({})]
    {
        assert!(api.refuse("one", arguments).await.contains("id"));
    }
    assert_eq!(api.send("many", json!({ "id": "org/a b?" })).await.target, "/files/org/a%20b%3F");
    for id in ["a/../../admin", "a//b"] {
        api.refuse("many", json!({ "id": id })).await;
    }
}

#[tokio::test]
async fn one_name_in_several_places_makes_several_arguments() {
    let api = Served::paths(
        "
/users/{id}:
  parameters: [{ in: query, name: id, schema: { type: string } }, { in: path, name: id, schema: { type: string } }]
  put:
    operationId: update
    requestBody: { content: { application/json: { schema: { properties: { id: { type: string } } } } } }
/tags:
  post:
    operationId: tag
    parameters: [{ in: query, name: body, schema: { type: string } }]
    requestBody: { content: { application/json: { schema: { type: array } } } }",
    )
    .await;
    let request = api.send("update", json!({ "id": "p", "query_id": "q", "body_id": "b" })).await;
    assert_eq!((request.target.as_str(), request.json()), ("/users/p?id=q", json!({ "id": "b" })));
    let request = api.send("tag", json!({ "body": "q", "body_body": [1] })).await;
    assert_eq!((request.target.as_str(), request.json()), ("/tags?body=q", json!([1])));
}

#[tokio::test]
async fn names_that_clients_reject_are_rewritten_and_restored_on_the_wire() {
    let api = Served::paths(&format!(
        "
/calls:
  post:
    operationId: list
    parameters: [{{ in: query, name: StartTime< }}, {{ in: query, name: StartTime> }}, {{ in: query, name: 'filter[id]' }},
      {{ in: query, name: $top }}, {{ in: query, name: 名 }}, {{ in: query, name: {} }}]
    requestBody: {{ content: {{ application/json: {{ schema: {{ properties: {{ '@type': {{}}, top: {{}} }} }} }} }} }}",
        "x".repeat(70)
    ))
    .await;
    super::assert_acceptable(&api.client.tool("list").await);
    let names = api.arguments("list").await;
    assert_eq!(names[..4], ["StartTime_lt", "StartTime_gt", "filter_id", "query_top"]);
    let request = api.send("list", names.iter().zip(1..).collect()).await;
    let long = "x".repeat(70);
    assert_eq!(
        request.target,
        format!("/calls?StartTime%3C=1&StartTime%3E=2&filter%5Bid%5D=3&%24top=4&%E5%90%8D=5&{long}=6")
    );
    assert_eq!(request.json(), json!({ "@type": 7, "top": 8 }));
}

#[tokio::test]
async fn a_body_that_is_no_object_is_one_argument_sent_unwrapped() {
    let api = Served::paths(
        "
/list: { post: { operationId: list, requestBody: { content: { application/json: { schema: { type: array } } } } } }
/map: { post: { operationId: map, requestBody: { content: { '*/*': { schema: { type: object } } } } } }
/text: { post: { operationId: text, requestBody: { content: { text/csv: {} } } } }
/xml: { post: { operationId: xml, requestBody: { content: { application/xml: { schema: { properties: { a: {} } } } } } } }
/bytes: { post: { operationId: bytes, requestBody: { content: { image/png: {} } } } }
/coded: { post: { operationId: coded, requestBody: { content: { image/png: { schema: { type: string, format: byte } } } } } }",
    )
    .await;
    let cases: [(_, _, _, &[u8]); 6] = [
        ("list", json!([1, null]), "application/json", b"[1,null]"),
        ("map", json!({ "a": 1 }), "application/json", br#"{"a":1}"#),
        ("text", json!("a,b\n"), "text/csv", b"a,b\n"),
        ("xml", json!("<a/>"), "application/xml", b"<a/>"),
        ("bytes", json!("AP8="), "image/png", &[0, 255]),
        ("coded", json!("AP8="), "image/png", b"AP8="),
    ];
    for (tool, body, media_type, bytes) in cases {
        let request = api.send(tool, json!({ "body": body })).await;
        assert_eq!((request.header("content-type"), &request.body[..]), (Some(media_type), bytes));
    }
    assert!(api.refuse("bytes", json!({ "body": "not base64!" })).await.contains("base64"));
    assert!(
        api.toolgate
            .output(&["inspect", "api.yaml"])
            .contains("xml: Toolgate does not write application/xml")
    );
    assert_eq!(api.send("list", json!({})).await.header("content-length"), Some("0"));
}

#[tokio::test]
async fn forms_are_sent_as_forms_and_nest_as_their_encoding_says() {
    let api = Served::paths(
        "
/charges:
  post:
    operationId: charge
    requestBody:
      content:
        application/x-www-form-urlencoded:
          schema: { properties: { note: {}, to: { type: array }, rules: { type: object }, items: {}, expand: {}, tax: {} } }
          encoding: { items: { style: deepObject }, expand: { style: deepObject }, tax: { style: deepObject } }",
    )
    .await;
    let arguments = json!({
        "note": "a b&c", "to": [1, 2], "rules": { "a": 1 }, "items": [{ "price": { "id": "p" } }], "expand": ["x"], "tax": [],
    });
    let request = api.send("charge", arguments).await;
    assert_eq!(request.header("content-type"), Some("application/x-www-form-urlencoded"));
    assert_eq!(
        percent_encoding::percent_decode(&request.body).decode_utf8().unwrap(),
        r#"note=a b&c&to=1&to=2&rules={"a":1}&items[0][price][id]=p&expand[]=x&tax="#
    );
}

#[tokio::test]
async fn a_multipart_body_carries_files_after_its_other_fields() {
    let api = Served::paths(
        "
/upload:
  post:
    operationId: upload
    requestBody:
      content:
        multipart/form-data:
          schema: { properties: { files: { type: array, items: { type: string, format: binary } }, about: { type: object } } }",
    )
    .await;
    let files = ["aGk=", "data:text/plain;name=a%22%0D%0A.txt;base64,eW8"];
    let request = api.send("upload", json!({ "files": files, "about": { "a": 1 } })).await;
    let boundary =
        request.header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    assert_eq!(
        request.text().replace(boundary, "B").replace("\r\n", "|"),
        "--B|Content-Disposition: form-data; name=\"about\"|Content-Type: application/json||{\"a\":1}|\
         --B|Content-Disposition: form-data; name=\"files\"; filename=\"files\"|Content-Type: application/octet-stream||hi|\
         --B|Content-Disposition: form-data; name=\"files\"; filename=\"a%22%0D%0A.txt\"|Content-Type: text/plain||yo|--B--|"
    );
}

#[tokio::test]
async fn swagger_bodies_forms_and_collection_formats_are_followed() {
    let api = Served::description(
        "
swagger: 2.0
paths:
  /pets:
    post:
      operationId: add
      parameters:
        - { in: body, name: pet, schema: { properties: { name: { type: string } } } }
        - { in: query, name: csv, type: array, items: { type: string } }
        - { in: query, name: multi, type: array, collectionFormat: multi }
        - { in: query, name: tsv, type: array, collectionFormat: tsv }
    put: { operationId: all, parameters: [{ in: body, name: pets, schema: { type: array } }] }
    patch: { operationId: form, parameters: [{ in: formData, name: tags, type: array }] }
  /photo: { post: { operationId: photo, parameters: [{ in: formData, name: photo, type: file }] } }",
    )
    .await;
    let request =
        api.send("add", json!({ "name": "Rex", "csv": ["a", "b"], "multi": [1, 2], "tsv": [1, 2] })).await;
    assert_eq!(request.target, "/pets?csv=a,b&multi=1&multi=2&tsv=1%092");
    assert_eq!(request.text(), r#"{"name":"Rex"}"#);
    assert_eq!(api.send("all", json!({ "body": [1] })).await.text(), "[1]");
    assert_eq!(api.send("form", json!({ "tags": ["a", "b"] })).await.text(), "tags=a,b");
    assert!(api.send("photo", json!({ "photo": "aGk=" })).await.text().contains("filename=\"photo\""));
}

#[tokio::test]
async fn openapi_3_2_methods_and_whole_query_strings_work() {
    let api = Served::description(
        "
openapi: 3.2.0
paths:
  /items:
    query:
      operationId: search
      parameters: [{ in: querystring, name: q, content: { application/x-www-form-urlencoded: { schema: { type: object } } } }]
    additionalOperations:
      COPY: { operationId: copy, parameters: [{ in: querystring, name: q, content: { application/json: {} } }] }",
    )
    .await;
    assert_eq!(
        api.send("search", json!({ "q": { "a": 1, "b": "c d" } })).await.line(),
        "QUERY /items?a=1&b=c%20d"
    );
    assert_eq!(api.send("copy", json!({ "q": [1] })).await.line(), "COPY /items?%5B1%5D");
    assert_eq!(api.client.tool("search").await["annotations"]["readOnlyHint"], true);
}

#[tokio::test]
async fn null_is_kept_in_a_body_and_means_omitted_in_a_parameter() {
    let api = Served::paths(
        "
/tasks:
  patch:
    operationId: edit
    parameters: [{ in: query, name: notify, schema: { type: boolean } }, { in: header, name: X-Why, schema: { type: string } }]
    requestBody: { content: { application/json: { schema: { properties: { due: { type: string, nullable: true } } } } } }",
    )
    .await;
    let request = api.send("edit", json!({ "due": null, "notify": null, "X-Why": null })).await;
    assert_eq!((request.target.as_str(), request.header("x-why")), ("/tasks", None));
    assert_eq!(request.text(), r#"{"due":null}"#);
}

#[tokio::test]
async fn credentials_come_from_the_resource_and_never_from_the_caller() {
    let description = with_paths(
        "
/me:
  get:
    operationId: me
    parameters: [{ in: header, name: authorization }, { in: header, name: Host }, { in: header, name: X-Team },
      { in: query, name: key }, { in: query, name: version }, { in: header, name: X-Trace }]",
    ) + "\ncomponents: { securitySchemes: { key: { type: apiKey, in: query, name: key } } }";
    let api = Served::with(&description, |url| {
        format!("base_url = '{url}/v2/?version=7'\nheaders = {{ x-team = 'blue' }}")
    })
    .await;
    assert_eq!(api.arguments("me").await, ["X-Trace"]);
    let request = api.send("me", json!({})).await;
    assert_eq!(request.target, "/v2/me?version=7");
    assert_eq!((request.header("authorization"), request.header("x-team")), (None, Some("blue")));
    api.refuse("me", json!({ "authorization": "Bearer mine" })).await;
    api.refuse("me", json!({ "X-Trace": "a\r\nX-Team: red" })).await;
}

#[tokio::test]
async fn an_argument_cannot_set_what_belongs_to_another() {
    let description = with_paths(
        "
/pay:
  post:
    operationId: pay
    parameters: [{ in: query, name: amount }, { in: query, name: options, schema: { type: object } }]
    requestBody: { content: { application/json: { schema: { properties: { $to: {} }, additionalProperties: true } } } }",
    );
    let api = Served::with(&description, |url| format!("base_url = '{url}?team=1'")).await;
    for arguments in
        [json!({ "options": { "Amount": 9 } }), json!({ "options": { "team": 2 } }), json!({ "$to": "eve" })]
    {
        assert!(api.refuse("pay", arguments).await.contains("cannot set"));
    }
    let request = api.send("pay", json!({ "options": { "fast": true }, "to": "bob", "memo": "hi" })).await;
    assert_eq!(request.target, "/pay?team=1&fast=true");
    assert_eq!(request.json(), json!({ "$to": "bob", "memo": "hi" }));
}

#[tokio::test]
async fn without_a_base_url_calls_go_to_the_descriptions_servers() {
    let description = with_paths(
        "
/users: { get: { operationId: users } }
'/files?beta=true#again': { get: { operationId: files, servers: [{ url: 'UPSTREAM/uploads/' }] } }
/lost: { get: { operationId: lost, servers: [{ url: /relative }] } }",
    ) + "\nservers: [{ url: '{host}/{version}', variables: { host: { default: 'UPSTREAM' }, version: { default: v1 } } }]";
    let api = Served::with(&description, |_| String::new()).await;
    assert_eq!(api.send("users", json!({})).await.target, "/v1/users");
    assert_eq!(api.send("files", json!({})).await.target, "/uploads/files?beta=true");
    assert!(api.client.call("lost", json!({})).await.error("upstream_error").contains("base_url"));
}

#[tokio::test]
async fn paths_and_flags_are_read_as_sloppy_descriptions_write_them() {
    let api = Served::paths(
        "
'users/:id/{rest+}?view={view}':
  get:
    operationId: show
    parameters: [{ in: path, name: id }, { in: Query, name: page, required: 'true' }, { in: path, name: unused }]",
    )
    .await;
    let arguments = json!({ "id": 1, "rest": "a/b", "view": "full", "page": 2 });
    assert_eq!(api.send("show", arguments).await.target, "/users/1/a/b?view=full&page=2");
    assert_eq!(api.schema("show").await["required"], json!(["id", "rest", "view", "page"]));
}

#[tokio::test]
async fn a_persons_edit_to_the_path_moves_arguments_and_cannot_name_another_host() {
    let api =
        Served::paths("\n/files: { get: { operationId: read, parameters: [{ in: query, name: name }] } }")
            .await;
    let admin = api.toolgate.admin();
    let tool = admin.path_of("/api/tools", "read").await;
    for path in ["//127.0.0.1:9/{name}", "http://127.0.0.1:9/", "/../{name}", "/files/{other}"] {
        admin.put(&tool, json!({ "path": path })).await.problem(400);
    }
    admin.put(&tool, json!({ "path": "/files/{+name}" })).await.ok();
    assert_eq!(api.send("read", json!({ "name": "a/b" })).await.target, "/files/a/b");
}

#[tokio::test]
async fn a_path_value_cannot_reach_a_more_literal_operation() {
    let description = with_paths(
        "
/users/{id}: { get: { operationId: user }, delete: { operationId: remove } }
/users/Export/: { get: { operationId: export } }
/users/{id}:audit: { get: { operationId: audit } }
/{kind}/{id}/keys: { get: { operationId: keys } }
/admin/{name}/keys: { get: { operationId: adminKeys } }
/files/{+path}: { get: { operationId: file } }
/files/{folder}/secret/all: { get: { operationId: secrets } }",
    );
    let api = Served::with(&description, |url| format!("base_url = '{url}/v1/'")).await;
    for (tool, arguments) in [
        ("user", json!({ "id": "export" })),
        ("user", json!({ "id": "EXPORT" })),
        ("user", json!({ "id": "7:audit" })),
        ("keys", json!({ "kind": "admin", "id": "7" })),
        ("file", json!({ "path": "a/secret/all/" })),
    ] {
        assert!(api.refuse(tool, arguments).await.contains("another operation"), "{tool}");
    }
    for (tool, arguments, line) in [
        ("user", json!({ "id": "exports" }), "GET /v1/users/exports"),
        ("remove", json!({ "id": "export" }), "DELETE /v1/users/export"),
        ("audit", json!({ "id": "export" }), "GET /v1/users/export:audit"),
        ("adminKeys", json!({ "name": "7" }), "GET /v1/admin/7/keys"),
        ("file", json!({ "path": "a/b/secret/all" }), "GET /v1/files/a/b/secret/all"),
    ] {
        assert_eq!(api.send(tool, arguments).await.line(), line);
    }
}

#[tokio::test]
async fn a_required_accept_header_with_one_value_or_a_default_is_sent() {
    let api = Served::paths(
        "
/a: { get: { operationId: only, parameters: [{ in: header, name: Accept, required: true, schema: { enum: [a/v2] } }] } }
/b: { get: { operationId: usual, parameters: [{ in: header, name: accept, required: true, schema: { default: a/v3 } }] } }",
    )
    .await;
    assert_eq!(api.send("only", json!({})).await.header("accept"), Some("a/v2"));
    assert_eq!(api.send("usual", json!({})).await.header("accept"), Some("a/v3"));
}
