//! Starts the runs of schedules.

mod state;

pub use self::state::{Firing, bind_user};
