//! The code that is generated from `proto/emulator.proto`.

#![allow(non_camel_case_types)]

tonic::include_proto!("android.emulation.control");
