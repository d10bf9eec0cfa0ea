//! Credentials.

use super::Category::Secrets;
use super::{Detector, Extent, field, key, own};
use crate::masking::scan::Trigger;

pub const ROWS: &[Detector] = &[
    own("private_key", "PEM or PGP private key", &[Secrets], &[Trigger::Armor])
        .example("-----BEGIN PRIVATE KEY-----\n{64}\n-----END PRIVATE KEY-----"),
    own("url_password", "Password in a URL", &[Secrets], &[Trigger::At]).example("postgres://app:«{12}»@db/shop"),
    own("bearer_token", "Bearer token", &[Secrets], &[Trigger::Scheme]).example("Bearer «{24}»"),
    own("basic_credentials", "HTTP Basic credentials", &[Secrets], &[Trigger::Scheme])
        .example("Basic «QWxhZGRpbjpvcGVuIHNlc2FtZQ==»"),
    key("jwt", "JSON Web Token", "eyJ", 24).check(is_jwt).example("eyJhbGciOiJIUzI1NiJ9.eyJ{30}.{43}"),
    key("toolgate_token", "Toolgate token", "tg_", 35).check(has_capital_or_long_part).example("tg_{43}"),
    key("aws_access_key", "AWS access key id", "AKIA ASIA ABIA ACCA", 20)
        .check(|key| key.len() == 20 && !key.iter().any(u8::is_ascii_lowercase))
        .example("AKIAIOSFODNN7EXAMPLE"),
    key("google_key", "Google API key or OAuth secret", "AIza ya29. GOCSPX-", 35).example("AIza{35}"),
    key("github_token", "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30).example("ghp_{36}"),
    key("gitlab_token", "GitLab token", "glpat- gldt- glrt- glptt- gloas-", 25)
        .check(has_capital_or_long_part)
        .example("glpat-{20}"),
    key("slack_token", "Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe xapp-", 20).example("xoxb-{12}-{24}"),
    key("stripe_key", "Stripe secret key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 18).example("sk_live_{24}"),
    key("anthropic_key", "Anthropic API key", "sk-ant-", 24).example("sk-ant-api03-{93}"),
    key("openai_key", "OpenAI API key, or another that starts with sk-", "sk-", 23).example("sk-proj-{48}"),
    key("hugging_face_token", "Hugging Face token", "hf_", 37).example("hf_{34}"),
    key("sendgrid_key", "SendGrid API key", "SG.", 60).example("SG.{22}.{43}"),
    key("package_registry_token", "npm, PyPI, RubyGems or Docker token", "npm_ pypi-AgE rubygems_ dckr_pat_", 36)
        .example("npm_{36}"),
    key("shopify_token", "Shopify token", "shpat_ shpca_ shppa_ shpss_", 38).example("shpat_{32}"),
    key("digitalocean_token", "DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", 71).example("dop_v1_{64}"),
    key("vault_token", "HashiCorp Vault token", "hvs. hvb. hvr.", 28).example("hvs.{90}"),
    key("atlassian_token", "Atlassian API token", "ATATT3 ATCTT3", 60).example("ATATT3{186}"),
    key("grafana_token", "Grafana token", "glsa_ glc_", 36).example("glsa_{32}_{8}"),
    field("password", "Value of a password field", &[Secrets], Extent::Word)
        .words("password,passwords,passwd,pwd,passphrase,passcode,password hash,password confirmation,passwort,\
            db pass,smtp pass")
        .example("hunter"),
    field("credential", "Value of a secret, token or key field", &[Secrets], Extent::Token)
        .words("secret,token,api key,api keys,authorization,cookie,credential,credentials,secret key,private key,\
            access key,account key,signing key,encryption key,master key,subscription key,secret value,\
            secret string,client assertion,code verifier,recovery codes,totp,otp,accesstoken,authtoken,\
            refreshtoken,clientsecret")
        .vetoes("page token,next token,prev token,previous token,continuation token,continue token,paging token,\
            pagination token,cursor token,sync token,delta token,skip token,resume token,scroll token,\
            progress token,idempotency token,request token,change token,per token,max token,first token,\
            eos token,bos token,pad token,stop token")
        .example("{20}"),
];

/// Other base64 JSON, such as a page cursor, has no dots. A token that was cut is known by its header,
/// which starts with `alg`, `typ` or `kid`.
fn is_jwt(token: &[u8]) -> bool {
    [b"eyJhbGciOi", b"eyJ0eXAiOi", b"eyJraWQiOi"].iter().any(|header| token.starts_with(*header))
        || token.iter().filter(|byte| **byte == b'.').count() >= 2
        || token.windows(3).any(|part| part == b".ey")
}

/// In base64url, `-` and `_` may break a key into parts that are all short.
fn has_capital_or_long_part(key: &[u8]) -> bool {
    key.iter().any(u8::is_ascii_uppercase) || super::checksums::looks_random(key)
}
