//! A browser without the rendering: it keeps cookies, follows no redirect, and submits a page's forms.

use std::collections::BTreeMap;
use std::sync::Mutex;

use regex::Regex;
use reqwest::{Method, RequestBuilder};

use super::{Answer, Toolgate};

pub const PASSWORD: &str = "correct horse battery";

pub struct Browser {
    client: reqwest::Client,
    url: String,
    pub cookies: Mutex<BTreeMap<String, String>>,
}

impl Toolgate {
    /// One that has not signed in.
    pub fn browser(&self) -> Browser {
        Browser { client: super::http_client(), url: self.url.clone(), cookies: Mutex::default() }
    }

    /// Makes a user with these roles, at least one, and [`PASSWORD`]. Returns their signed-in browser.
    pub async fn person(&self, name: &str, roles: &[&str]) -> Browser {
        self.person_in("default", name, roles).await
    }

    pub async fn person_in(&self, tenant: &str, name: &str, roles: &[&str]) -> Browser {
        let mut args = vec!["recover", "--url", &self.url, "--tenant", tenant, "--user", name];
        args.extend(roles.iter().flat_map(|role| ["--role", role]));
        let browser = self.browser();
        let answer = browser.fill(self.output(&args).trim(), &[("password", PASSWORD)]).await;
        assert_eq!(answer.location(), "/");
        browser
    }
}

impl Browser {
    /// `target` is a path or a URL.
    pub fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let cookies = self.cookies.lock().unwrap();
        let cookies: Vec<String> = cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let url = url::Url::parse(&self.url).unwrap().join(target).unwrap();
        self.client.request(method, url).header("cookie", cookies.join("; "))
    }

    pub async fn send(&self, request: RequestBuilder) -> Answer {
        let answer = Answer::of(request).await;
        for cookie in answer.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().unwrap().insert(name.into(), value.into());
        }
        answer
    }

    pub async fn get(&self, target: &str) -> Answer {
        self.send(self.request(Method::GET, target)).await
    }

    /// Follows redirects to their end.
    pub async fn visit(&self, target: &str) -> Answer {
        let mut url = url::Url::parse(&self.url).unwrap().join(target).unwrap();
        for _ in 0..20 {
            let answer = self.get(url.as_str()).await;
            if !(300..400).contains(&answer.status) {
                return answer;
            }
            url = url.join(answer.location()).unwrap();
        }
        panic!("{target} redirects without end");
    }

    /// Posts exactly these fields.
    pub async fn post(&self, target: &str, fields: &[(&str, &str)]) -> Answer {
        let request =
            self.request(Method::POST, target).header("content-type", "application/x-www-form-urlencoded");
        self.send(request.body(serde_urlencoded::to_string(fields).unwrap())).await
    }

    /// Posts `fields` to `target`, along with the hidden fields of `page`.
    pub async fn submit(&self, page: &Answer, target: &str, fields: &[(&str, &str)]) -> Answer {
        let hidden = page.hidden_fields();
        let mut all: BTreeMap<&str, &str> = hidden.iter().map(|(name, value)| (&**name, &**value)).collect();
        all.extend(fields.iter().copied());
        self.post(target, &Vec::from_iter(all)).await
    }

    /// Opens a page, and submits its form to the same address.
    pub async fn fill(&self, target: &str, fields: &[(&str, &str)]) -> Answer {
        self.submit(&self.get(target).await, target, fields).await
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Answer {
        self.fill("/sign-in", &[("name", name), ("password", password)]).await
    }

    pub async fn is_signed_in(&self) -> bool {
        self.get("/account").await.status == 200
    }
}

impl Answer {
    /// Where an answer that must be a redirect leads.
    #[track_caller]
    pub fn location(&self) -> &str {
        assert!((300..400).contains(&self.status), "{}: {}", self.status, self.text);
        self.header("location")
    }

    pub fn hidden_fields(&self) -> BTreeMap<String, String> {
        let input = Regex::new(r#"<input type="hidden" name="([^"]*)" value="([^"]*)""#).unwrap();
        input.captures_iter(&self.text).map(|found| (found[1].to_owned(), unescape(&found[2]))).collect()
    }

    /// A page with its character references undone.
    pub fn html(&self) -> String {
        unescape(&self.text)
    }
}

fn unescape(html: &str) -> String {
    let references =
        [("&#x2f;", "/"), ("&#x27;", "'"), ("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    references.iter().fold(html.to_owned(), |text, (reference, plain)| text.replace(reference, plain))
}
