use super::open_files;
use crate::support::{eventually, expenses};

#[tokio::test]
async fn a_reload_leaves_nothing_open_of_the_copy_that_it_was_tried_on() {
    let (toolgate, _upstream) = expenses::start("").await;

    assert!(toolgate.reload().await.contains("Applied"));

    let has_deleted_files =
        || open_files(&toolgate).iter().any(|file| file.to_string_lossy().ends_with("(deleted)"));
    eventually("the copy is closed", async || (!has_deleted_files()).then_some(())).await;
}
