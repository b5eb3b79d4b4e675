//! Drives both halves by their labels, as a user would. `checks/playground.sh` covers what only a
//! browser has.

mod both_halves;
mod plane;
mod retro;
mod user;
