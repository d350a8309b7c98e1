//! What the user's machine holds outside any project: the tool's cache, the user's configuration, and the toolchains.

pub mod cache;
pub mod toolchain;
pub mod user_config;
