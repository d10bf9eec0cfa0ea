//! Default selections, and replacing one.

use serde_json::json;

use super::{import, last_document, select, serving};

/// What the tool `it`, the only one of `schema`, selects.
async fn selection(schema: &str) -> String {
    let (toolgate, upstream) = serving(schema).await;
    toolgate.member().call("it", json!({})).await.text();
    let document = last_document(&upstream);
    document.split_once("{ it ").unwrap().1.strip_suffix(" }").unwrap().to_owned()
}

const USERS: &str = "
    type User {
      id: ID! name: String old: Int @deprecated avatar(size: Int): String
      setting(key: String!): String  friend(id: ID!): User  friends(first: Int): Users
    }
    type Users { edges: [Edge] nodes: [User] pageInfo: PageInfo! totalCount: Int }
    type Edge { node: User cursor: String }
    type PageInfo { hasNextPage: Boolean }";

#[tokio::test]
async fn fields_that_need_arguments_are_left_out_and_nested_connections_get_a_page_size() {
    assert_eq!(
        selection(&format!("{USERS} type Query {{ it: User }}")).await,
        "{ id name old avatar friends(first: 5) { totalCount nodes { id name avatar } pageInfo { hasNextPage } } }"
    );
}

#[tokio::test]
async fn a_connection_gives_its_records_once_and_no_connection_for_each() {
    assert_eq!(
        selection(&format!("{USERS} type Query {{ it(first: Int): Users }}")).await,
        "{ totalCount nodes { id name avatar } pageInfo { hasNextPage } }"
    );
}

#[tokio::test]
async fn a_payload_gives_its_record_and_errors_but_not_the_whole_api() {
    let schema = "type Query { secret: String } type Mutation { it: Payload }
        type Payload { order: Order errors: [Problem!]! query: Query } type Problem { message: String }
        type Order { id: ID! total: Money } type Money { amount: Float }";
    assert_eq!(selection(schema).await, "{ order { id total { amount } } errors { message } }");
}

#[tokio::test]
async fn fields_that_conflict_across_fragments_get_aliases() {
    let schema = "interface Pet { id: ID! } type Query { it: Pet }
        type Cat implements Pet { id: ID! age: Int lives: Int toy: Ball }
        type Dog implements Pet { id: ID! age: Int! lives: Int toy: Bone age_Dog: String }
        type Ball { size: Int } type Bone { size: String }";
    assert_eq!(
        selection(schema).await,
        "{ __typename id ... on Cat { age lives toy { size } } \
         ... on Dog { age_Dog: age lives age_Dog_Dog: age_Dog toy_Dog: toy { size } } }"
    );
}

#[tokio::test]
async fn a_group_of_mutations_runs_none_of_them() {
    let schema = "type Mutation { it: UserMutations } type UserMutations { deleteAll: Boolean }";
    assert_eq!(selection(schema).await, "{ __typename }");
}

#[tokio::test]
async fn a_group_is_known_by_its_name_its_verbs_or_its_arguments_at_any_depth() {
    for types in [
        "type Mutation { it(id: ID): UserOps } type UserOps { id: ID! vanish: Boolean }",
        "type Mutation { it: Account } type Account { deleteEverything: Boolean logout: Boolean }",
        "type Mutation { it(id: ID): Post } type Post { id: ID! like: Boolean title(to: String!): Int }",
        "type Mutation { it: Admin } type Admin { users: Users } type Users { purge: Int }",
    ] {
        assert_eq!(selection(types).await, "{ __typename }", "{types}");
    }
}

#[tokio::test]
async fn a_result_whose_fields_only_sound_like_verbs_is_no_group() {
    let schema = "type Query { repo: Repo } type Repo { id: ID! deleteBranch: Boolean }
        type Mutation { it: MergePayload } type MergePayload { mergeCommit: ID repo: Repo auth: Auth }
        type Auth { addLines: Int meta(key: String!): String }";
    assert_eq!(selection(schema).await, "{ mergeCommit repo { id deleteBranch } auth { addLines } }");
    assert_eq!(
        selection("type Mutation { it: Auth } type Auth { refreshToken: ID }").await,
        "{ refreshToken }"
    );
}

#[tokio::test]
pub async fn a_densely_linked_schema_gets_a_small_selection() {
    let links: String = (0..60).map(|n| format!("to{n}: T{n} ")).collect();
    let types: String = (0..60).map(|n| format!("type T{n} {{ value: Int {links} }} ")).collect();
    let selection = selection(&format!("{types} type Query {{ it: T0 }}")).await;
    assert!(selection.starts_with("{ value ") && selection.len() < 2000, "{selection}");
}

#[tokio::test]
async fn an_admin_replaces_a_selection_with_exactly_one_selection_set() {
    let (toolgate, upstream) = serving(&format!("{USERS} type Query {{ me: User count: Int }}")).await;
    let refusal = select(&toolgate, "me", "{ id } } mutation { deleteAll").await.problem(400);
    assert!(refusal.contains("one selection set"), "{refusal}");
    assert!(select(&toolgate, "count", "{ id }").await.problem(400).contains("scalar"));

    select(&toolgate, "me", "{ setting(key: \"theme\") } # Only this.").await.ok();
    import(&toolgate).await;
    toolgate.member().call("me", json!({})).await.text();
    assert_eq!(upstream.last().json()["query"], "query me { me { setting(key: \"theme\") } # Only this.\n}");
}
