//! The code generated from proto/idb.proto.

#![allow(non_camel_case_types, clippy::enum_variant_names)]

tonic::include_proto!("idb");
