//! Tables and encoders through the public API, in one program so that it is linked once.

mod categories;
mod cost;
mod dates;
mod in_code;
mod inference;
mod messy_files;
mod numbers;
mod properties;
mod quotes;
mod rows;
mod stored;
mod support;
