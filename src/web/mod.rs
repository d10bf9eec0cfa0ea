//! What every HTTP endpoint shares: the Host and Origin checks, bearer tokens, bodies and problem documents.

mod bearer;
mod body;
pub mod browser;
mod country;
mod load;
pub mod metadata;
mod problem;
mod site;
pub mod sse;

pub use self::bearer::{authenticate, dpop_proof};
pub use self::body::{departure, read_body, read_counted};
pub use self::load::{Load, LoadSettings, Place};
pub use self::problem::Problem;
pub use self::site::Site;

/// How handlers get at the server.
pub type AppData = actix_web::web::Data<crate::app::App>;
