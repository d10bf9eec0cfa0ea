//! A FastAPI app, imported from the description that it serves.

use serde_json::json;

use super::{assert_acceptable, config};
use crate::support::{Toolgate, peers};

#[tokio::test]
#[ignore = "needs Python; run tests/run.sh"]
async fn a_fastapi_app_understands_every_kind_of_call() {
    let app = peers::Server::start(&mut peers::python("openapi/fastapi_app.py"));
    let toolgate = Toolgate::start(&config(&format!("{}/openapi.json", app.url), "")).await;
    let client = toolgate.member();
    client.tools().await.iter().for_each(assert_acceptable);

    let found =
        json!({ "shelf": "a b?é", "tags": ["x,y", "z"], "limit": null, "x-trace": "t", "theme": "dark" });
    assert_eq!(client.call("find", found).await.json(), json!(["a b?é", ["x,y", "z"], 10, "t", "dark"]));

    let parts = json!([{ "name": "leg", "parts": [{ "name": "foot", "parts": [{ "name": "toe" }] }] }]);
    let saved = json!({ "id": "9007199254740993", "name": "chair", "due": null, "parts": parts });
    assert_eq!(
        client.call("save", saved).await.json(),
        json!({ "id": 9007199254740993_u64, "item": { "name": "chair", "due": null, "parts": parts } })
    );
    let failure = client
        .call("save", json!({ "id": 1, "name": "chair", "due": "soon" }))
        .await
        .failure("upstream_error");
    assert_eq!(
        (&failure["status"], &failure["body"]["detail"][0]["loc"]),
        (&json!(422), &json!(["body", "due"]))
    );

    let form = json!({ "user": "a&b=c", "roles": ["x", "y"] });
    assert_eq!(client.call("sign_up", form).await.json(), json!(["a&b=c", ["x", "y"]]));
    let upload = json!({ "note": "hi", "files": ["data:image/png;name=é.png;base64,AP8=", "aGk="] });
    assert_eq!(
        client.call("upload", upload).await.json(),
        json!(["hi", [["é.png", "image/png", "00ff"], ["files", "application/octet-stream", "6869"]]])
    );
    assert_eq!(client.call("total", json!({ "body": [1, 2] })).await.text(), "3");
    assert_eq!(client.call("remove", json!({ "id": 1 })).await.text(), "204 No Content");
}
