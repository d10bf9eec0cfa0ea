//! The demo's model: whichever the flags or the providers' usual variables give.

const ANTHROPIC_MODEL: &str = "claude-sonnet-4-5";
const OPENAI_MODEL: &str = "gpt-5-mini";

#[derive(clap::Args)]
pub struct ModelFlags {
    /// An OpenAI-compatible server that needs no key, in place of ANTHROPIC_API_KEY or OPENAI_API_KEY
    #[arg(long, value_name = "URL", env = "TOOLGATE_MODEL_URL")]
    model_url: Option<url::Url>,
    /// What the server calls the model
    #[arg(long, value_name = "NAME", env = "TOOLGATE_MODEL")]
    model: Option<String>,
}

pub struct DemoModel {
    provider: &'static str,
    name: String,
    url: Option<String>,
    /// The variable that holds its key.
    key_variable: Option<String>,
}

impl ModelFlags {
    pub fn choose(self) -> Option<DemoModel> {
        let name = |default: &str| self.model.clone().unwrap_or_else(|| default.to_owned());
        if let Some(url) = &self.model_url {
            // A server with one model, such as llama.cpp's, takes any name.
            let (name, url) = (name("default"), Some(url.to_string()));
            return Some(DemoModel { provider: "openai", name, url, key_variable: None });
        }
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        [("anthropic", ANTHROPIC_MODEL), ("openai", OPENAI_MODEL)].into_iter().find_map(
            |(provider, default)| {
                let [key, base] =
                    ["API_KEY", "BASE_URL"].map(|end| format!("{}_{end}", provider.to_uppercase()));
                variable(&key)?;
                // Anthropic's variable leaves out the version, and OpenAI's has it.
                let url = variable(&base).map(|url| match provider {
                    "anthropic" => format!("{}/v1", url.trim_end_matches('/')),
                    _ => url,
                });
                Some(DemoModel { provider, name: name(default), url, key_variable: Some(key) })
            },
        )
    }
}

impl DemoModel {
    /// What to tell the person who started the demo.
    pub fn news(model: Option<&Self>) -> String {
        let needs = "The assistant and the workflow \"Expense review\"";
        match model {
            Some(model) => format!("{needs} use the model {}.", model.name),
            None => format!(
                "{needs} need a model:\nset ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model-url and --model."
            ),
        }
    }

    /// Its entry in the config.
    pub(super) fn to_toml(&self) -> String {
        let keys = [
            ("provider", Some(self.provider.to_owned())),
            ("model", Some(self.name.clone())),
            ("base_url", self.url.clone()),
            ("api_key", self.key_variable.as_ref().map(|variable| format!("${{{variable}}}"))),
        ];
        let lines = keys
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}\n", toml::Value::from(value?))));
        format!("\n[[models]]\nname = \"main\"\n{}", String::from_iter(lines))
    }
}
