//! Chats with an assistant.

use reqwest::Method;

use super::*;
use crate::support::Stream;

const TOOLS: &str = "tools = [{ tool = 'bank_read', confirmation = 'Auto' }, { tool = 'bank_p*' }]";

pub fn assistant(keys: &str) -> String {
    format!("\n[[assistants]]\nname = 'Helper'\nagent = 'clerk'\n{keys}\n")
}

pub struct Chat<'a> {
    api: &'a Api,
    path: String,
}

impl<'a> Chat<'a> {
    pub async fn open(api: &'a Api) -> Self {
        let id = api.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
        Self { api, path: format!("/api/conversations/{id}") }
    }

    async fn post(&self, verb: &str, body: Value) -> Answer {
        self.api.post(&format!("{}/{verb}", self.path), body).await
    }

    async fn say(&self, message: &str) -> Answer {
        self.post("turns", json!({ "message": message })).await
    }

    async fn follow(&self) -> Stream {
        Stream::of(self.api.request(Method::GET, &format!("{}/events", self.path))).await
    }

    /// The newest turn, once it has ended.
    async fn ended(&self) -> Value {
        let (mut events, mut last) = (self.follow().await, Value::Null);
        while let Some(event) = events.try_next().await {
            last = event;
        }
        last["turn"].take()
    }

    pub async fn turn(&self, message: &str) -> Value {
        self.say(message).await.ok();
        self.ended().await
    }

    async fn turns(&self) -> Vec<Value> {
        self.api.items(&format!("{}/turns", self.path)).await
    }

    async fn reaches(&self, state: &str) -> Value {
        let newest = async || self.turns().await.into_iter().next().filter(|turn| turn["state"] == state);
        eventually(&format!("the turn is {state}"), newest).await
    }
}

#[tokio::test]
async fn a_chat_remembers_its_turns_across_a_restart() {
    for wire in Wire::BOTH {
        let (mut office, model) =
            open(wire, &assistant(&format!("instructions = 'Be kind.'\n{TOOLS}"))).await;
        let look = Say::text("Let me look.").and_call("bank_read", json!({ "tag": "balance" }));
        model.script([look, Say::text("It is 12."), Say::text("Still 12.")]);
        let chat = Chat::open(&office.ann).await;

        let turn = chat.turn("What is my\nbalance? {{ user.id }}").await;
        let parts = turn["parts"].as_array().unwrap();
        assert_eq!(
            [&parts[0]["text"], &parts[1]["state"], &parts[2]["text"]],
            ["Let me look.", "done", "It is 12."]
        );
        assert_eq!([&parts[1]["tool"], &parts[1]["result"]], ["bank_read", r#"{"tag":"balance"}"#]);
        let path = chat.path;
        office.toolgate.restart().await;
        let ann = office.toolgate.api(&office.ann.token);
        let chat = Chat { api: &ann, path };
        chat.turn("And now?").await;

        let asked = last(&model);
        assert_eq!(asked.texts("user"), ["What is my\nbalance? {{ user.id }}", "And now?"]);
        assert_eq!((asked.results().len(), asked.turn()), (1, 2));
        assert_has(&asked.system(), "Be kind.");
        assert_eq!(chat.turns().await[1], turn);
        assert_eq!(ann.items("/api/conversations").await[0]["title"], "What is my balance? {{ user.id }}");
    }
}

#[tokio::test]
async fn an_assistants_tool_requires_confirmation_unless_it_says_otherwise() {
    for wire in Wire::BOTH {
        let (office, model) = open(wire, &assistant(TOOLS)).await;
        model.script([pay(5), pay(6), Say::text("Paid.")]);
        let chat = Chat::open(&office.ann).await;
        chat.say("Pay.").await.ok();

        let call = chat.reaches("WaitingForConfirmation").await["parts"][0].take();
        assert_eq!(call["state"], "waiting");
        assert_has(&chat.say("Hurry.").await.problem(409), "still going");
        let (request, admin) = (json!({ "id": call["approvalId"] }), office.toolgate.admin());
        assert!(admin.items("/api/approvals").await.is_empty());
        decide(&admin, &request, "approve", json!({})).await.problem(404);
        decide(&office.ann, &request, "reject", json!({})).await.ok();
        decide(&office.ann, &awaited(&office.ann).await, "approve", json!({})).await.ok();

        let parts = chat.ended().await["parts"].take();
        assert_eq!(
            [&parts[0]["state"], &parts[1]["state"], &parts[2]["text"]],
            ["rejected", "done", "Paid."]
        );
        assert_eq!(paid(&office), [6]);
        assert_eq!(last(&model).tools()[..3], ["bank_pay", "bank_read", "read_result"]);
    }
}

/// A model's server that sends each piece of text when it is handed one, and ends when the sender is dropped.
async fn slow_speaker() -> (String, tokio::sync::mpsc::Sender<&'static str>) {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = format!(
        "[[models]]\nname = 'main'\nmodel = 'm'\nbase_url = 'http://{}'",
        listener.local_addr().unwrap()
    );
    let (sender, mut pieces) = tokio::sync::mpsc::channel(8);
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        let chunk = |choice: Value| format!("data: {}\n\n", json!({ "choices": [choice] }));
        socket.read_u8().await.unwrap();
        socket.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n").await.unwrap();
        while let Some(text) = pieces.recv().await {
            socket.write_all(chunk(json!({ "delta": { "content": text } })).as_bytes()).await.ok();
        }
        let end = chunk(json!({ "delta": {}, "finish_reason": "stop" })) + "data: [DONE]\n\n";
        socket.write_all(end.as_bytes()).await.ok();
        socket.shutdown().await.ok();
        socket.read_to_end(&mut Vec::new()).await.ok();
    });
    (config, sender)
}

#[tokio::test]
async fn a_turn_is_streamed_and_a_reload_picks_it_up_where_it_stands() {
    let (model, speaker) = slow_speaker().await;
    let office = Office::open(&(assistant("") + &model)).await;
    let chat = Chat::open(&office.ann).await;
    chat.say("Tell a story.").await.ok();

    speaker.send("Once ").await.unwrap();
    let has_begun = async || (chat.turns().await[0]["parts"][0]["text"] == "Once ").then_some(());
    eventually("the reply has begun", has_begun).await;
    let mut events = chat.follow().await;
    assert_eq!(events.next().await["turn"]["parts"], json!([{ "type": "text", "text": "Once " }]));
    speaker.send("upon").await.unwrap();
    assert_eq!(events.next().await, json!({ "type": "text", "text": "upon" }));
    drop((events, speaker));

    let turn = chat.ended().await;
    assert_eq!([&turn["state"], &turn["parts"][0]["text"]], ["Completed", "Once upon"]);
}

#[tokio::test]
async fn a_chat_goes_on_after_a_turn_that_was_cancelled_or_failed() {
    for wire in Wire::BOTH {
        let (office, model) = open(wire, &assistant(TOOLS)).await;
        model.script([pay(5), Say::status(400), Say::text("Fine.")]);
        let chat = Chat::open(&office.ann).await;
        chat.say("Pay.").await.ok();
        chat.reaches("WaitingForConfirmation").await;

        assert_eq!(chat.post("cancel", json!({})).await.ok()["parts"][0]["state"], "failed");
        assert!(office.ann.items("/api/approvals").await.is_empty());
        assert!(
            chat.turn("Hello?").await["failureReason"].as_str().unwrap().starts_with("The model \"main\"")
        );

        assert_eq!(chat.turn("Again.").await["parts"][0]["text"], "Fine.");
        assert_eq!(last(&model).texts("user"), ["Pay.", "Hello?", "Again."]);
        assert!(office.tags().is_empty());
        chat.post("cancel", json!({})).await.problem(409);
    }
}

#[tokio::test]
async fn its_user_says_what_becomes_of_a_payment_that_a_crash_cut_off() {
    let (mut office, model) = open(Wire::OpenAi, &assistant(&TOOLS.replace("bank_read", "bank_pay"))).await;
    office.answer("pay", Reply::empty(204).after(NEVER));
    model.script([pay(5), Say::text("Noted.")]);
    let chat = Chat::open(&office.ann).await;
    chat.say("Pay.").await.ok();
    office.receives("pay").await;

    let path = chat.path;
    office.toolgate.restart().await;
    let ann = office.toolgate.api(&office.ann.token);
    let chat = Chat { api: &ann, path };
    chat.reaches("WaitingForOperator").await;
    chat.post("resolve", json!({ "action": "skip", "result": "It went through." })).await.ok();

    assert_eq!(chat.ended().await["state"], "Completed");
    assert_eq!((paid(&office).len(), &*last(&model).results()[0]), (1, "It went through."));
}

#[tokio::test]
async fn a_conversation_is_its_users_alone_and_is_stored_sealed() {
    let (office, _model) = open(Wire::OpenAi, &assistant("")).await;
    let mel = office.person("mel", &["member"]);
    let chat = Chat::open(&mel).await;
    let turn = chat.turn("My salary is 7654321.").await;
    let renamed = mel.put(&chat.path, json!({ "title": "Earning 7654321" })).await.ok();
    assert_eq!([&turn["state"], &renamed["title"]], ["Completed", "Earning 7654321"]);

    let admin = office.toolgate.admin();
    for other in [&admin, &office.ann] {
        assert!(
            other.items("/api/conversations").await.is_empty() && other.items("/api/runs").await.is_empty()
        );
        let run = format!("/api/runs/{}", turn["id"].as_str().unwrap());
        for path in ["", "/turns", "/events"].map(|tail| format!("{}{tail}", chat.path)).iter().chain([&run])
        {
            other.get(path).await.problem(404);
        }
        Chat { api: other, path: chat.path.clone() }.say("Hello.").await.problem(404);
        other.delete(&chat.path).await.problem(404);
    }
    office.person("aldo", &["auditor"]).get("/api/conversations").await.problem(403);
    for file in std::fs::read_dir(office.toolgate.path("data")).unwrap().map(Result::unwrap) {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(memchr::memmem::find(&bytes, b" 7654321").is_none(), "{file:?} has it in the clear");
    }

    mel.delete(&chat.path).await.ok();
    assert_eq!(rows_of_chats(&office), [0; 3]);
}

/// How many conversations, transcripts and runs are stored.
fn rows_of_chats(office: &Office) -> [u32; 3] {
    [("toolgate", "conversations"), ("toolgate", "transcripts"), ("runs", "runs")].map(|(file, table)| {
        let db = rusqlite::Connection::open(office.toolgate.path(format!("data/{file}.db"))).unwrap();
        db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
    })
}

#[tokio::test]
async fn a_users_conversations_are_deleted_with_them() {
    let (office, _model) = open(Wire::OpenAi, &assistant("")).await;
    for user in [&office.ann, &office.person("mel", &["member"])] {
        Chat::open(user).await.turn("Hello.").await;
    }

    let admin = office.toolgate.admin();
    admin.delete(&admin.path_of("/api/users", "mel").await).await.ok();

    eventually("only ann's is left", async || (rows_of_chats(&office) == [1; 3]).then_some(())).await;
}

#[tokio::test]
async fn read_run_reads_only_the_users_own_runs() {
    let config = workflow("fetch", "", &[("fetch", &calls(&["read found"]))]) + &assistant("");
    let (office, model) = open(Wire::OpenAi, &config).await;
    let wanda = office.person("wanda", &["workflow-admin", "teller"]);
    let (own, anns) = (Run::start(&wanda, "fetch", json!({})).await, office.start("fetch", json!({})).await);
    own.output().await;
    let other_chat = Chat::open(&wanda).await.turn("Hello.").await;
    let ids = [json!(own.id), json!(anns.id), other_chat["id"].clone()];
    let list = Say::call("read_run", json!({}));
    model.script([
        ids.iter().fold(list, |say, id| say.and_call("read_run", json!({ "run_id": id }))),
        Say::text("Ok."),
    ]);

    Chat::open(&wanda).await.turn("How did it go?").await;

    let results = last(&model).results();
    assert!(results[0].contains(&own.id) && !results[0].contains(&anns.id), "{}", results[0]);
    assert_has(&results[1], r#""output":{"tag":"found"}"#);
    assert!(results[2].contains("not_found") && results[2] == results[3], "{results:?}");
}

#[tokio::test]
async fn a_handle_works_in_later_turns_of_its_own_chat_and_in_no_other() {
    let (office, model) = open(Wire::Anthropic, &assistant(TOOLS)).await;
    office.answer("big", Reply::new("text/plain", "The start. ".to_owned() + &"More. ".repeat(100_000)));
    model.script([read("big"), Say::text("It is long.")]);
    let (own, other) = (Chat::open(&office.ann).await, Chat::open(&office.ann).await);
    let handle = handle_in(&own.turn("Fetch it.").await.to_string());

    for (chat, expected) in [(own, "The start."), (other, "There is no such result.")] {
        model.script([Say::call("read_result", json!({ "handle": handle })), Say::text("Ok.")]);
        assert_has(chat.turn("Read it.").await["parts"][0]["result"].as_str().unwrap(), expected);
    }
}

#[tokio::test]
pub async fn a_long_chat_stays_within_the_window_and_the_start_of_its_requests_seldom_changes() {
    let model = ModelServer::start(Wire::OpenAi);
    let office =
        Office::open(&format!("{}{}context_window = 8000", assistant(""), model.config("main"))).await;
    let chat = Chat::open(&office.ann).await;

    for number in 0..40 {
        chat.turn(&format!("Message {number}. {}", "Blah. ".repeat(60))).await;
    }

    let asked = model.asked();
    assert!(asked.iter().all(|request| request.bytes() < 6000 * 3));
    let messages = last(&model).texts("user");
    assert!(messages[0].contains("left out") && messages[messages.len() - 2].starts_with("Message 38."));
    let changes = asked.windows(2).filter(|pair| !pair[1].messages().starts_with(pair[0].messages())).count();
    assert!((1..=4).contains(&changes), "{changes}");
}

#[tokio::test]
async fn an_assistant_is_made_through_the_api_and_says_why_it_cannot_answer() {
    let office = Office::open("").await;
    let (admin, helper) = (
        office.toolgate.admin(),
        json!({ "name": "Helper", "agent": "clerk", "tools": [{ "tool": "bank_read" }] }),
    );
    office.ann.post("/api/assistants", helper.clone()).await.problem(403);
    let made = admin.post("/api/assistants", helper).await.ok();
    assert_eq!(made["tools"][0]["confirmation"], "RequiresConfirmation");
    let chat = Chat::open(&office.ann).await;

    assert_has(
        office.ann.items("/api/chat/assistants").await[0]["unavailable"].as_str().unwrap(),
        "No model",
    );
    assert_has(&chat.say("Hello.").await.problem(409), "No model is configured.");
    chat.say(" ").await.problem(400);
    admin.delete(&format!("/api/assistants/{}", made["id"].as_str().unwrap())).await.ok();
    assert_has(&chat.say("Hello.").await.problem(409), "has been deleted");
    assert_eq!(office.ann.get(&chat.path).await.ok()["assistant"], "Helper");
}

#[tokio::test]
async fn read_run_masks_a_run_as_the_tool_of_its_workflow_does() {
    let exposed = "expose = { tool_name = 'fetch', description = 'Fetches.' }";
    let rule = "[[masking_rules]]\nname = 'Mail'\ntools = ['run_fetch']\ndetect = ['email']";
    let config = workflow("fetch", exposed, &[("fetch", &calls(&["read ada@example.com"]))]) + rule;
    let (office, model) = open(Wire::OpenAi, &(config + &assistant(""))).await;
    let run = office.start("fetch", json!({})).await;
    assert_eq!(run.output().await["tag"], "ada@example.com");
    model.script([Say::call("read_run", json!({ "run_id": run.id })), Say::text("Ok.")]);

    Chat::open(&office.ann).await.turn("What did it find?").await;

    assert_has(&last(&model).results()[0], r#""output":{"tag":"[REDACTED:email]"}"#);
}

#[tokio::test]
async fn a_chats_calls_are_on_record_as_the_chats() {
    let (office, model) = open(Wire::OpenAi, &assistant(TOOLS)).await;
    model.script([read("balance"), Say::text("It is 12.")]);
    let chat = Chat::open(&office.ann).await;

    chat.turn("Look.").await;

    let call = &office.toolgate.calls()[0];
    assert_eq!([&call["via"], &call["agent"]], ["chat", "clerk"]);
    assert!(chat.path.ends_with(call["conversationId"].as_str().unwrap()) && call["runId"].is_null());
}

#[tokio::test]
async fn read_run_is_on_record_and_obeys_the_rules_on_reading_runs() {
    let exposed = "expose = { tool_name = 'fetch', description = 'Fetches.' }";
    let rule = "[[policies]]\nname = 'Private'\ntools = ['get_run_*']\naction = 'deny'";
    let config = workflow("fetch", exposed, &[("fetch", &calls(&["read found"]))]) + rule;
    let (office, model) = open(Wire::OpenAi, &(config + &assistant(""))).await;
    let run = office.start("fetch", json!({})).await;
    run.output().await;
    model.script([Say::call("read_run", json!({ "run_id": run.id })), Say::text("Ok.")]);

    Chat::open(&office.ann).await.turn("What did it find?").await;

    assert_has(&last(&model).results()[0], "Private");
    let read = &office.toolgate.activities(&["--tool", "read_run"])[0];
    assert_eq!([&read["outcome"], &read["arguments"]["run_id"]], ["denied", &run.id]);
}
