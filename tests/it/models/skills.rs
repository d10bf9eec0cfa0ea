//! Reading `SKILL.md`.

use serde_json::{Value, json};

use super::assert_has;
use crate::support::{Setup, Toolgate};

const CLEAN: &str = "---\nname: refunds\ndescription: \"Use when: a refund is asked for.\"\n---\n\n# Refunds\n\n---\nBe kind.\n";

fn fields(skill: &Value) -> [&str; 3] {
    ["name", "description", "instructions"].map(|field| skill[field].as_str().unwrap())
}

#[tokio::test]
async fn documents_as_people_save_them_read_like_clean_ones() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    for document in [
        CLEAN.to_owned(),
        format!("\u{feff}\r\n{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('"', ""),
        CLEAN.replace("name:", "Name:").replacen("---", "---  ", 2),
        CLEAN.replace(
            "\"Use when: a refund is asked for.\"",
            ">\n  Use when: a refund\n  is asked for.\nmetadata:\n  name: other\n  version: 1.5",
        ),
    ] {
        let skill = admin.post("/api/skills/import", json!({ "document": document })).await.ok();

        assert_eq!(
            fields(&skill),
            ["refunds", "Use when: a refund is asked for.", "# Refunds\n\n---\nBe kind."],
            "{document}"
        );
        admin.delete(&format!("/api/skills/{}", skill["id"].as_str().unwrap())).await.ok();
    }
    for (document, problem) in [
        ("# Refunds", "needs a `name`"),
        ("---\nname: a\n---\nText", "needs a `description`"),
        ("---\nname: a\ndescription: b\n---", "needs `instructions`"),
    ] {
        assert_has(
            &admin.post("/api/skills/import", json!({ "document": document })).await.problem(400),
            problem,
        );
    }
}

#[tokio::test]
async fn the_config_file_names_a_document_or_its_folder_and_may_rename_it() {
    let config = "[[skills]]\nfile = \"skills/refunds\"\n\n[[skills]]\nname = \"returns\"\nfile = \"skills/refunds/SKILL.md\"";
    let toolgate = Setup::new(config).file("skills/refunds/SKILL.md", CLEAN).start().await;

    let skills = toolgate.admin().items("/api/skills").await;

    assert_eq!([fields(&skills[0])[0], fields(&skills[1])[0]], ["refunds", "returns"]);
    assert_eq!(fields(&skills[0])[1..], fields(&skills[1])[1..]);
    assert_has(&Setup::new(config).run(&["check"]).stderr, "line 2: `file`");
}
