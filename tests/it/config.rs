//! The config file: its errors, and how it is applied.

use serde_json::json;

use crate::support::{Setup, Upstream, expenses};

const RESOURCE: &str = "[[resources]]\nname = 'api'\nkind = 'openapi'\nspec = 'expenses.yaml'\n";

#[test]
fn an_error_names_its_line_and_the_fix() {
    let resource = |more: &str| format!("{RESOURCE}{more}");
    let cases = [
        ("\nlisten = ".to_owned(), "line 2: "),
        ("\n\nlisen = '127.0.0.1:1'".into(), "line 3: `lisen` is not a known key. Did you mean `listen`?"),
        (
            "[[resource]]\nname = 'x'".into(),
            "line 1: `resource` is not a known key. Did you mean `resources`?",
        ),
        ("[resources]\nname = 'x'".into(), "line 1: Start each entry with [[resources]]"),
        ("listen = '8080'".into(), "line 1: Give an address and a port"),
        ("listen = '0.0.0.0:8080'".into(), "set `public_url`"),
        ("public_url = 'https://example.com/mcp'".into(), "line 1: Give a scheme and a host, with no path"),
        (resource(""), "line 1: `auth`: Say how Toolgate signs in to this API. Set `auth` to \"none\""),
        (
            resource("auth = 'exchang'"),
            "line 5: `exchang` is not one of the choices. Did you mean `exchange`?",
        ),
        (resource("baseurl = 'x'"), "line 5: `baseurl` is not a known key. Did you mean `base_url`?"),
        (resource("tennant = 'x'"), "line 5: `tennant` is not a known key. Did you mean `tenant`?"),
        (resource("auth = 'none'\nbase_url = 'example.com'"), "line 6: `base_url`: Give a full URL"),
        (resource("auth = 'none'\nlabels = 'pii'"), "line 6: This value should be a list"),
        (
            resource("headers = { A = '${NOT_SET_ANYWHERE}' }"),
            "line 5: The environment variable NOT_SET_ANYWHERE is not set",
        ),
        (resource("auth = 'none'").replace("expenses", "gone"), "line 4: There is no file"),
        (resource("auth = 'none'\n").repeat(2), "line 7: An earlier resource is named \"api\" too"),
        (
            "[[access_rules]]\nname = 'x'\ntools = ['*']".into(),
            "line 1: `roles`: An access rule needs `roles` or `permissions`",
        ),
        ("[[roles]]\nname = 'x'\npermissions = ['toolgate:fly']".into(), "line 3: `permissions`: "),
        (
            "[[issuers]]\nissuer = 'https://idp.example.com'".into(),
            "line 1: This entry needs the key `audience`.",
        ),
    ];
    for (config, expected) in cases {
        let setup = expenses::setup(&config);
        for command in ["check", "serve"] {
            let finished = setup.run(&[command]);
            assert!(
                !finished.success && finished.stderr.contains(expected),
                "{command} of\n{config}\nsaid: {}",
                finished.stderr
            );
        }
    }
}

#[test]
fn an_error_never_quotes_a_credential() {
    for line in [
        "headers = 'Bearer ${EXPENSES_KEY}'",
        "headers = { A = \"${EXPENSES_KEY}\\nx\" }",
        "headers = { A = 's3cr3t-upstream-key }",
    ] {
        let finished = expenses::setup(&format!("{RESOURCE}{line}")).run(&["check"]);
        assert!(
            finished.stderr.contains("line 5") && !finished.stderr.contains(expenses::KEY),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
    let clean = format!("{RESOURCE}auth = 'none'\n");
    let as_typed = format!("\u{feff}\n\n{}", clean.replace("openapi", "OpenAPI").replace("none", "None"))
        .replace('\n', "\r\n");
    let utf16: Vec<u8> = as_typed.encode_utf16().flat_map(u16::to_le_bytes).collect();

    for contents in [clean.into_bytes(), as_typed.into_bytes(), utf16] {
        let output = expenses::setup("").file("toolgate.toml", contents).output(&["check"]);
        assert!(output.ends_with("is valid: 1 resource, 7 tools.\n"), "{output}");
    }
}

#[tokio::test]
async fn a_pattern_that_matches_no_tool_fails_the_check_and_is_reported_at_start() {
    let typo = "[[access_rules]]\nname = 'Deletes'\ntools = ['expenses_delete*', 'expense_flag*']\nroles = ['finance']";
    let (toolgate, _upstream) = expenses::start(typo).await;
    let expected = r#"In the access rule "Deletes", the pattern "expense_flag*" matches no tools"#;

    let checked = toolgate.run(&["check"]);

    assert!(!checked.success && checked.stderr.contains(expected), "{}", checked.stderr);
    assert!(toolgate.log().contains(expected));
    assert_eq!(toolgate.admin().items("/api/unmatched-patterns").await[0]["pattern"], "expense_flag*");
}

#[test]
fn paths_start_at_the_file_and_a_check_stores_nothing() {
    let config = format!("data_dir = 'kept'\n{RESOURCE}headers = {{ A = '${{UNSET_KEY}}' }}");
    let setup =
        Setup::new("").file("etc/toolgate.toml", config).file("etc/expenses.yaml", expenses::DESCRIPTION);
    let run = |args: &[&str], key: Option<&str>| {
        let mut command = setup.command(args);
        command
            .args(["--config", "etc/toolgate.toml"])
            .env_remove("TOOLGATE_DATA_DIR")
            .envs(key.map(|key| ("UNSET_KEY", key)));
        command.output().unwrap()
    };

    assert!(run(&["check"], Some("key")).status.success());
    assert!(!setup.path("etc/kept").exists());
    let token = run(&["token", "--user", "clerk"], None);
    assert!(String::from_utf8(token.stderr).unwrap().contains("etc/kept"));
    assert!(setup.path("etc/kept/toolgate.db").exists());
}

#[tokio::test]
async fn a_reload_applies_the_file_and_a_bad_one_changes_nothing() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();

    toolgate.write("toolgate.toml", expenses::config(&upstream, "read_only = true\nprefix = 'books'"));
    toolgate.reload().await;
    let reads = ["books_getExpense", "books_listExpenses", "books_summarizeSpending"];
    assert_eq!(member.tool_names().await, reads);

    toolgate.write("toolgate.toml", "nonsense");
    assert!(toolgate.reload().await.contains("line 1"));
    toolgate.write("toolgate.toml", expenses::config(&upstream, ""));
    toolgate.write("expenses.yaml", "not: [a, description");
    assert!(toolgate.reload().await.contains("Cannot import the resource expenses"));
    assert_eq!(member.tool_names().await, reads);
}

#[tokio::test]
async fn a_reload_that_would_leave_a_rule_without_its_tools_is_refused() {
    let rule = |name: &str, pattern: &str| {
        format!("[[access_rules]]\nname = '{name}'\ntools = ['{pattern}']\nroles = ['finance']\n")
    };
    let idle = rule("Idle", "gone_*");
    let (toolgate, upstream) = expenses::start(&(rule("Deletes", "expenses_delete*") + &idle)).await;
    let member = toolgate.member();
    let reload_with = async |pattern: &str| {
        toolgate.write("toolgate.toml", expenses::config(&upstream, &(rule("Deletes", pattern) + &idle)));
        toolgate.reload().await
    };

    let said = reload_with("expenses_delte*").await;
    assert!(said.contains("not reloaded") && said.contains("expenses_delte*"), "{said}");
    member.call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("not_found");

    assert!(reload_with("expenses_deleteExpense").await.contains("Applied the entries"));
}

#[tokio::test]
async fn what_the_file_declares_is_read_only_but_its_tools_are_not() {
    let (mut toolgate, upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    let (resource, tool) = (
        admin.path_of("/api/resources", "expenses").await,
        admin.path_of("/api/tools", "expenses_deleteExpense").await,
    );

    assert!(admin.put(&resource, json!({ "description": "x" })).await.problem(409).contains("config file"));
    admin.delete(&resource).await.problem(409);
    admin.put(&tool, json!({ "status": "Inactive" })).await.ok();

    // A resource that is commented out for a day comes back as it was.
    toolgate.write("toolgate.toml", "");
    toolgate.restart().await;
    assert!(toolgate.member().tools().await.is_empty());
    toolgate.write("toolgate.toml", expenses::config(&upstream, ""));
    toolgate.write("expenses.yaml", expenses::DESCRIPTION.replace("Shows one expense.", "Shows one claim."));
    toolgate.restart().await;
    assert_eq!(toolgate.admin().get(&tool).await.ok()["status"], "Inactive");
    assert_eq!(toolgate.member().tool("expenses_getExpense").await["description"], "Shows one claim.");
}

#[tokio::test]
async fn include_and_exclude_choose_operations() {
    let upstream = Upstream::start();
    let choice = "include = ['*Expense', 'expenses_list*']\nexclude = ['delete*', 'expenses_decideExpense', 'flagExpense']";
    let toolgate = expenses::setup(&expenses::config(&upstream, choice)).start().await;

    assert_eq!(
        toolgate.member().tool_names().await,
        ["expenses_createExpense", "expenses_getExpense", "expenses_listExpenses"]
    );
    toolgate.member().call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("not_found");
}

#[test]
fn every_example_config_is_valid() {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let configs: Vec<_> = examples
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "toml"))
        .collect();
    assert!(!configs.is_empty());
    for config in configs {
        let mut setup = Setup::new("");
        for variable in std::fs::read_to_string(&config).unwrap().split("${").skip(1) {
            setup = setup.env(variable.split('}').next().unwrap(), "an-example-value");
        }
        setup.output(&["check", config.to_str().unwrap()]);
    }
}

#[test]
fn a_choice_of_operations_or_methods_that_matches_nothing_fails_the_check() {
    let by_method =
        "[[access_rules]]\nname = 'x'\ntools = ['api_delete*']\nmethods = ['POST']\nroles = ['x']";
    for (more, pattern) in [
        ("exclude = ['delteExpense']", "delteExpense"),
        ("include = ['nothing']", "nothing"),
        (by_method, "POST"),
    ] {
        let checked = expenses::setup(&format!("{RESOURCE}auth = 'none'\n{more}")).run(&["check"]);
        assert!(
            !checked.success && checked.stderr.contains(&format!("the pattern \"{pattern}\" matches no")),
            "{}",
            checked.stderr
        );
    }
}
