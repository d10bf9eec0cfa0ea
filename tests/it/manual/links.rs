use regex::Regex;

use super::{find_all, link_targets, pages, read, repository};

fn prose(page: &str) -> String {
    Regex::new("(?ms)^```.*?^```").unwrap().replace_all(page, "").into_owned()
}

/// As GitHub makes them from headings.
fn anchors(page: &str) -> Vec<String> {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    let anchor =
        |heading: &str| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect::<String>();
    find_all("(?m)^#+ (.*)", &prose(page)).into_iter().map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for target in link_targets(&prose(&read(&page))).into_iter().filter(|target| !target.contains("://"))
        {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path =
                if file.is_empty() { repository(&page) } else { repository(&page).with_file_name(file) };
            let has_anchor = || anchors(&std::fs::read_to_string(&path).unwrap()).contains(&anchor.into());
            if !path.exists() || !anchor.is_empty() && !has_anchor() {
                broken.push(format!("{page}: {target}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = read("README.md");
    let linked = link_targets(&readme);
    for page in pages().iter().filter(|page| page.starts_with("docs/")) {
        assert!(linked.contains(&page.as_str()), "{page}");
    }
}
