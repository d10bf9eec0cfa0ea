//! Each row of the page, and the test that goes past it. The compiler keeps the names true.
//!
//! The rows that `fields` tests are in its own table.

use std::path::Path;

use super::{fields, rows};
use crate::{
    activities, approvals, definitions, faults, forwarding, governance, graphql, hooks, mcp_endpoint,
    mcp_servers, models, oauth, openapi, operations, overview, people, pinning, runs, upstreams,
    workflow_tools,
};

type Rows = &'static [&'static str];

/// Through the executable.
#[rustfmt::skip]
const TESTED: &[(fn(), Rows)] = &[
    (super::requests::a_body_that_is_too_long_is_refused_before_it_is_sent,
        &["A body at `/mcp`", "A body at `/api`", "A form, or a body at `/oauth`"]),
    (super::requests::a_message_has_a_bounded_id_fields_depth_and_company, &[
        "Nesting in JSON", "A request's id, as JSON", "Messages in a batch", "Fields of `params`, and of `_meta`",
        "A number in arguments",
    ]),
    (faults::clients::clients_that_never_finish_a_head_hold_up_nobody_and_are_hung_up_on,
        &["A TLS handshake, and then a request's head"]),
    (faults::overload::ten_times_the_load_is_shed_and_starves_neither_another_tenant_nor_the_admin,
        &["POSTs to `/mcp` at once"]),
    (faults::clients::replies_that_nobody_reads_count_against_their_tenant_alone,
        &["Bodies and unread replies of over 64 KiB, together"]),
    (faults::clients::the_replies_of_one_batch_hold_64_mib,
        &["The replies of one batch"]),
    (mcp_endpoint::streams::a_user_has_a_bounded_number_of_streams,
        &["Notification streams of one user"]),
    (super::requests::a_user_subscribes_to_only_so_many_resources,
        &["Resource subscriptions of one user"]),
    (approvals::calls::one_user_has_at_most_a_hundred_pending_requests,
        &["A page of approvals", "Pending requests of one user"]),
    (workflow_tools::rest::a_user_holds_only_so_many_streams,
        &["Streams of one user"]),
    (super::fields::what_is_measured_as_it_is_stored_is_refused_when_it_is_too_large,
        &["One entry", "A tool as it is listed", "A pattern, once compiled", "A run's input"]),
    (forwarding::a_slow_upstream_runs_into_its_timeout,
        &["A call"]),
    (super::calls::a_call_has_a_bounded_url_chain_of_redirects_and_error,
        &["Redirects", "An error's body, as it is passed on", "A request's URL"]),
    (super::replies::a_reply_that_is_too_long_fails_its_call,
        &["A reply, after decompression"]),
    (faults::upstreams::only_eight_large_replies_are_read_from_one_server_at_once,
        &["Replies of over 256 KiB read from one server at once"]),
    (openapi::documents::a_description_of_more_than_64_mib_is_refused,
        &["A description, all files together"]),
    (super::descriptions::a_description_has_only_so_many_files_and_operations,
        &["Files of a description", "Tools of one resource", "Referenced files that cannot be read"]),
    (pinning::a_resource_that_is_down_or_hangs_at_start_delays_no_other_and_recovers,
        &["Waiting at start for a remote resource"]),
    (openapi::documents::warnings_are_merged_and_bounded,
        &["Different warnings from one import"]),
    (super::descriptions::a_description_nests_and_refers_only_so_deep,
        &["Nesting in a file", "A chain of references", "Nesting in a schema, selection or operation"]),
    (openapi::documents::bombs_and_deep_nesting_are_refused,
        &["Values that YAML aliases repeat"]),
    (openapi::schemas::schemas_that_multiply_or_run_deep_are_cut_to_a_tool_that_clients_accept,
        &["One tool's schema"]),
    (graphql::schemas::a_recursive_input_has_a_finite_schema_and_takes_any_depth,
        &["Input objects listed in full"]),
    (graphql::selections::a_densely_linked_schema_gets_a_small_selection,
        &["A default selection"]),
    (graphql::calls::errors_fail_the_call_with_their_messages_and_any_partial_data,
        &["Errors in a failure"]),
    (mcp_servers::discovery::a_list_without_an_end_is_refused,
        &["One list"]),
    (mcp_servers::prompts_and_resources::a_hung_or_slow_server_holds_up_no_list_and_is_added_when_it_answers,
        &["Waiting for a server's prompts or resources"]),
    (mcp_servers::stdio::a_users_idlest_process_makes_room_for_one_too_many,
        &["Processes of one resource"]),
    (mcp_servers::stdio::a_process_that_fails_is_restarted_and_one_that_keeps_failing_less_and_less_often,
        &["The wait before a failing process starts again"]),
    (super::calls::a_server_that_never_stops_asking_is_given_up_on,
        &["Rounds of questions in one call"]),
    (upstreams::exchange::a_call_carries_a_short_lived_token_for_its_user_and_exactly_its_scopes,
        &["A token that Toolgate issues, or an outside one that does not say"]),
    (super::counts::links_and_sessions_work_until_their_time_is_up,
        &["A setup link", "A recovery link", "An invitation", "A browser's session"]),
    (super::counts::tokens_invitations_and_conversations_are_refused_past_their_number,
        &["Open invitations of one tenant", "Tokens of one user", "Conversations of one user"]),
    (super::counts::one_session_too_many_ends_the_oldest,
        &["Sessions of one user"]),
    (super::requests::a_password_a_token_and_an_oauth_parameter_have_a_greatest_length,
        &["A password", "An outside token", "A `scope` parameter", "Any other parameter"]),
    (people::sign_in::refusals_and_throttling_are_the_same_whoever_exists,
        &["Wrong passwords for one name from one address"]),
    (people::totp::guessing_codes_is_throttled_however_often_the_password_is_given,
        &["Wrong codes for one user"]),
    (super::replies::an_answer_that_is_too_long_signs_nobody_in,
        &["An answer from a provider, an issuer or an authorization server"]),
    (people::issuers::a_token_with_anything_wrong_is_refused_with_the_reason,
        &["How far an outside token's start may lie ahead"]),
    (super::requests::a_setting_past_its_limit_fails_the_check,
        &["`oauth.access_token_seconds`", "`oauth.refresh_token_seconds`", "`oauth.refresh_grace_seconds`"]),
    (oauth::tokens::a_code_lasts_five_minutes,
        &["An authorization code"]),
    (oauth::tokens::unredeemed_codes_push_out_only_each_other,
        &["Sign-ins, and waiting codes, under one consent"]),
    (super::counts::a_user_consents_to_only_so_many_clients,
        &["Consents of one user"]),
    (oauth::tokens::a_consent_that_is_idle_for_a_year_goes_with_its_registration,
        &["An idle consent, or a registration without one"]),
    (oauth::registration::a_flood_of_registrations_evicts_only_its_own_and_fills_neither_table_nor_log,
        &["Registrations that nobody has consented to"]),
    (oauth::registration::one_address_registers_only_so_fast,
        &["Such registrations from one address (IPv6: a /64)"]),
    (oauth::registration::unsafe_or_oversized_metadata_is_refused,
        &["A registration"]),
    (oauth::documents::a_faulty_document_is_refused_with_the_reason,
        &["A client's metadata document or key set"]),
    (oauth::dpop::a_bound_token_needs_a_fresh_proof_of_its_key_for_each_request,
        &["A DPoP proof"]),
    (oauth::documents::a_client_with_keys_must_sign_a_fresh_assertion_for_this_server,
        &["A client assertion's `exp`"]),
    (governance::policies::a_condition_whose_loops_take_too_long_counts_as_matched,
        &["A condition's loops"]),
    (super::calls::a_held_call_and_a_comment_on_it_are_bounded,
        &["Arguments of a held call", "A comment"]),
    (hooks::no_runaway_script_stalls_or_crashes_the_server,
        &["A script's time and memory"]),
    (hooks::a_hook_that_fails_denies_unless_it_is_set_to_allow,
        &["What a script returns"]),
    (super::calls::a_script_fetches_and_logs_only_so_much, &[
        "`fetch` calls for one event", "A body that `fetch` sends or reads", "Logged lines for one event",
        "A logged line",
    ]),
    (hooks::a_tenant_whose_hooks_are_stuck_holds_up_no_other,
        &["Processes"]),
    (definitions::expressions::a_failure_names_the_expression_and_the_cause,
        &["An expression's loops"]),
    (super::models::a_value_has_a_greatest_size,
        &["An expression's value"]),
    (runs::steps::for_each_keeps_the_order_of_its_items_and_refuses_too_many_before_it_starts_any,
        &["Items of a `for_each`"]),
    (workflow_tools::exposing::an_exposure_has_a_tidy_unique_name_a_short_description_and_few_inputs,
        &["An exposure"]),
    (workflow_tools::running::the_wait_has_a_default_and_a_cap,
        &["A `run_` tool's wait"]),
    (workflow_tools::reading::a_long_output_is_cut_and_read_in_pages_of_characters,
        &["Output in its result", "A page of `get_run_output`"]),
    (workflow_tools::running::a_request_id_has_a_greatest_length,
        &["`client_request_id`"]),
    (workflow_tools::orchestrators::a_workflow_that_runs_itself_stops_at_a_depth,
        &["Child runs"]),
    (runs::queue::a_full_workflow_or_tenant_holds_back_only_its_own_runs,
        &["Runs going at once"]),
    (runs::queue::past_a_limit_a_start_is_refused_but_a_repeat_of_one_is_not,
        &["Queued runs of one tenant", "A tenant's starts in a period"]),
    (workflow_tools::rest::a_run_is_started_and_read_with_its_timeline_and_output,
        &["An input or output in a timeline"]),
    (runs::agents::turns::a_step_ends_after_its_turns_and_a_retry_goes_on_from_there,
        &["Requests to the model in a step"]),
    (runs::agents::turns::an_output_that_does_not_fit_its_schema_is_asked_for_again_but_not_for_ever,
        &["Unusable replies in a row"]),
    (models::results::a_preview_shows_both_ends_and_slices_keep_characters_whole,
        &["A result shown whole"]),
    (runs::agents::built_ins::a_large_context_value_is_a_preview_that_can_be_read_by_name_and_searched_by_handle,
        &["Placeholders' values shown whole", "Slices and search hits kept whole"]),
    (super::models::a_question_an_answer_and_a_message_are_bounded,
        &["A question, with its choices", "Choices of a question", "An answer", "A message"]),
    (super::models::a_models_reply_has_a_bounded_size_and_number_of_calls,
        &["A model's reply", "Calls in one reply"]),
    (super::models::an_openai_server_is_not_offered_more_tools_than_it_takes,
        &["Tools for an OpenAI-compatible server"]),
    (models::schemas::more_tools_than_a_local_server_can_compile_are_refused_with_the_limit,
        &["Their definitions, in the `generic` dialect"]),
    (super::models::only_so_many_models_are_tried_and_none_is_waited_for_too_long,
        &["Models tried for one turn", "A wait that a server asks for"]),
    (models::results::a_result_beyond_the_window_is_summarized_in_parts_at_a_bounded_cost,
        &["Parts read for one summary"]),
    (runs::agents::chat::a_long_chat_stays_within_the_window_and_the_start_of_its_requests_seldom_changes,
        &["Earlier turns in a request"]),
    (activities::long_arguments_and_replies_are_cut_at_the_configured_sizes,
        &["Recorded arguments", "A recorded reply"]),
    (super::calls::names_are_cut_in_the_record,
        &["A client's recorded name", "The recorded name of a tool that does not exist"]),
    (overview::a_search_through_a_long_log_finds_each_match_once,
        &["One search"]),
    (super::calls::a_backlog_of_activities_is_streamed_in_parts,
        &["One request of the stream"]),
    (operations::retention::by_default_activities_are_kept_for_90_days_and_the_server_says_so,
        &["Activities"]),
    (operations::retention::past_their_size_the_oldest_go_while_calls_are_served_and_the_room_is_used_again,
        &["All Activities together"]),
    (runs::storage::old_runs_go_with_their_journals_unless_they_wait_or_something_still_needs_them,
        &["Ended runs"]),
    (super::retention::past_their_size_runs_go_with_their_usage_except_those_that_have_just_ended,
        &["All runs together", "The least that a run or a chat is kept"]),
    (super::retention::a_chat_goes_when_it_has_been_idle_too_long_or_newer_ones_need_its_room,
        &["Chats", "All chats together"]),
    (oauth::documents::a_document_is_kept_as_long_as_its_headers_say,
        &["Clients' metadata documents"]),
];

/// By a unit test in a file of `src/`, with a given clock or a smaller figure where the real one is out of reach.
#[rustfmt::skip]
const UNIT_TESTED: &[(&str, &str, Rows)] = &[
    ("sources/mcp/quota.rs", "a_quota_is_full_for_one_user_and_then_for_all_until_a_share_is_dropped", &[
        "Streams, and subscriptions, of all users", "Legacy sessions with a log level or subscriptions",
        "Streams of all users", "Calls to one legacy server that wait for a modern client's answer",
    ]),
    ("sources/openapi/request/tests.rs", "arguments_that_would_make_a_vast_request_are_refused",
        &["An argument's keys in a query or form, repeated for each value"]),
    ("identity/accounts/passwords.rs", "one_password_more_than_may_wait_is_refused_at_once",
        &["Passwords being hashed"]),
    ("identity/accounts/throttle.rs", "wrong_guesses_run_out_and_come_back_one_at_a_time",
        &["Wrong passwords for one name", "Wrong passwords from one address", "Sign-ins at providers from one address"]),
    ("identity/accounts/pending.rs", "a_sign_in_is_finished_within_ten_minutes_or_not_at_all",
        &["A half-finished sign-in"]),
    ("masking/tests/documents.rs", "nesting_hides_nothing_from_the_masker",
        &["Nesting in a result", "JSON wrapped in strings"]),
    ("activity/totals/sums.rs", "a_busy_name_that_comes_late_displaces_earlier_ones",
        &["Tools, users and clients counted exactly in a period"]),
    ("activity/metrics.rs", "series_past_the_limit_are_counted_together",
        &["Series of metrics"]),
];

/// With the reason.
#[rustfmt::skip]
const UNTESTED: &[(&str, Rows)] = &[
    ("It takes too long to pass, on a clock that a test cannot set", &[
        "Sending a body", "An idle connection", "A client that is silent, or does not read",
        "Finishing calls at a stop", "Such a session that is not used", "A `requestState`", "Connecting",
        "Downloading one", "An idle process or session", "Waiting for an answer to one",
        "Waiting for an authorization server", "Finishing a connection",
        "Waiting for a provider, or for an issuer's keys", "Fetching one", "A step-up link",
        "A repeated call's wait for its step-up", "Attempts at a notice", "An ended request, with its arguments",
        "Waiting for a process, which `timeout_ms` does not count", "A script step", "Time to confirm or answer",
        "Time for a whole reply", "Waiting for other requests' reservations", "Waiting for the stream's webhook",
        "The overview's totals", "Waiting for another process's write", "An issuer's keys",
    ]),
    ("It takes too much memory or work to reach", &[
        "Connections that wait to be accepted", "Open files", "An answer to a command such as `toolgate run`",
        "Values in a description", "Work that references cause", "Work to compare paths that overlap",
        "All tools of a description", "Sessions with one server", "Proofs and assertions that have not expired",
        "A run's journal", "Activities open at once", "Half-finished sign-ins, connections and step-ups",
        "Ended legacy sessions",
    ]),
    ("Past it, something is left out and nothing is refused", &[
        "A page of turns, or of a workflow's versions", "Former names of an entry", "An operation's alternatives",
        "Partial data in a failure", "Questions open at once in one call",
        "Approvers mailed for one step, and its reminders", "Text read past an Activity's cut",
        "Passages embedded for one search", "Groups in a usage report",
    ]),
    ("Past it, work only waits or is done again", &[
        "Approved calls running at once", "Calls of one reply running at once", "Changes that wait for a database",
        "Verified outside tokens", "Tokens for upstreams", "Authorization servers' metadata",
        "Late lists of MCP servers", "Compiled patterns, workflow versions and embeddings",
        "Scripts loaded in one process",
    ]),
];

#[test]
fn every_row_has_a_test_or_a_reason_to_have_none() {
    let of_fields: std::collections::BTreeSet<_> = fields::CASES.iter().map(|case| case.0).collect();
    let others = TESTED
        .iter()
        .map(|it| it.1)
        .chain(UNIT_TESTED.iter().map(|it| it.2))
        .chain(UNTESTED.iter().map(|it| it.1));
    let mut claimed: Vec<_> = others.flatten().copied().chain(of_fields).collect();

    for (row, _) in rows() {
        let place = claimed.iter().position(|name| *name == row);
        claimed.swap_remove(place.unwrap_or_else(|| panic!("{row:?} has no test")));
    }

    assert!(claimed.is_empty(), "these are not on the page, or are here twice: {claimed:?}");
    for (file, test, _) in UNIT_TESTED {
        let source = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(file));
        assert!(source.unwrap().contains(&format!("fn {test}()")), "{file} has no test {test}");
    }
}
