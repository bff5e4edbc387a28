#![allow(dead_code, unused_imports)]
mod engine;
mod device;
mod step;
mod screen;
mod canvas;
mod idb;
mod failure;
