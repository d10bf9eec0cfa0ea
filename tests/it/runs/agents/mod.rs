//! Model steps and chats, against scripted models.

pub mod built_ins;
pub mod chat;
mod labels;
mod people;
pub mod turns;

use super::*;
use crate::support::{Asked, ModelServer, Say, Wire};

const ALWAYS_OFFERED: [&str; 4] = ["read_result", "search_result", "summarize_result", "read_context"];
const READ_AND_PAY: &str = "tools = [{ tool = 'bank_read' }, { tool = 'bank_pay' }]";

/// The workflow `think`, of one model step with these keys.
fn thinking(keys: &str) -> String {
    workflow("think", "", &[("think", &format!("kind = 'model'\nprompt = 'Do it.'\n{keys}"))])
}

/// `more` comes before the model `main`.
async fn open(wire: Wire, more: &str) -> (Office, ModelServer) {
    let model = ModelServer::start(wire);
    (Office::open(&format!("{more}\n{}", model.config("main"))).await, model)
}

fn read(tag: &str) -> Say {
    Say::call("bank_read", json!({ "tag": tag }))
}

fn pay(amount: u32) -> Say {
    Say::call("bank_pay", json!({ "tag": "pay", "amount": amount }))
}

fn last(model: &ModelServer) -> Asked {
    model.asked().pop().expect("the model has been asked")
}

fn paid(office: &Office) -> Vec<Value> {
    let payments = office.bank.received().into_iter().filter(|request| request.method == "POST");
    payments.map(|request| request.json()["amount"].clone()).collect()
}

/// The one request that waits for `person`.
async fn awaited(person: &Api) -> Value {
    let decidable =
        async || person.items("/api/approvals").await.into_iter().find(|it| it["canDecide"] == true);
    eventually("a request waits", decidable).await
}

async fn decide(person: &Api, request: &Value, verb: &str, body: Value) -> Answer {
    person.post(&format!("/api/approvals/{}/{verb}", request["id"].as_str().unwrap()), body).await
}

fn handle_in(text: &str) -> String {
    regex::Regex::new("res_[0-9a-f]+").unwrap().find(text).expect("there is a handle").as_str().to_owned()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:.2000}");
}
