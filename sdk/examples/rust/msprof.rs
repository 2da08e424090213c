//! The part of <msprof/plugin.h> and of the helper library that the example uses.
//!
//! The ABI's structs only grow at the end, so a binding may stop after the last member that it
//! needs. For the structs that it fills, `struct_size` tells the host where that is.

use std::os::raw::{c_char, c_void};

pub type Text = *const c_char;
pub type Status = u32;
type Unbound = *const c_void;

pub const API_LEVEL: u32 = 1;
pub const OK: Status = 0;
pub const NULL_I32: i32 = i32::MIN;
pub const NULL_I64: i64 = i64::MIN;
pub const TYPE_NULL: u32 = 0;
pub const TYPE_I64: u32 = 2;
pub const TYPE_F64: u32 = 3;
pub const SEVERITY_LOW: u32 = 1;

/// A C string from a literal.
macro_rules! text {
    ($literal:expr) => {
        concat!($literal, "\0").as_ptr().cast()
    };
}

#[repr(C)]
pub struct Table([u8; 0]);

#[repr(C)]
pub struct Run {
    pub struct_size: u32,
    pub host: *const Host,
}

#[repr(C)]
pub struct Profile {
    pub struct_size: u32,
    pub index: u32,
    pub role: u32,
    pub capture: i32,
    pub rank: i32,
}

#[repr(C)]
pub struct Host {
    pub struct_size: u32,
    pub api_level: u32,
    resize: Unbound,
    profile_count: Unbound,
    profile: Unbound,
    pub model_table: unsafe extern "C" fn(*mut Run, *const Profile, Text) -> *const Table,
    result_table: Unbound,
    row_count: Unbound,
    strings: Unbound,
    column: Unbound,
    column_at: Unbound,
    config: Unbound,
    text: Unbound,
    log: Unbound,
    explain: Unbound,
    pub add_finding: unsafe extern "C" fn(*mut Run, *const Finding),
}

#[repr(C)]
#[derive(Clone, Copy)]
union Number {
    integer: i64,
    real: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Cell {
    kind: u32,
    value: Number,
}

impl Cell {
    pub fn int32(value: i32) -> Cell {
        let kind = if value == NULL_I32 { TYPE_NULL } else { TYPE_I64 };
        Cell { kind, value: Number { integer: value.into() } }
    }

    pub fn us(duration_ns: i64) -> Cell {
        let kind = if duration_ns == NULL_I64 { TYPE_NULL } else { TYPE_F64 };
        Cell { kind, value: Number { real: duration_ns as f64 / 1e3 } }
    }
}

#[repr(C)]
pub struct Field {
    pub name: Text,
    pub value: Cell,
}

#[repr(C)]
pub struct Finding {
    pub struct_size: u32,
    pub severity: u32,
    pub id: Text,
    pub subject: Text,
    pub variant: Text,
    pub recoverable_us: Cell,
    pub evidence: *const Field,
    pub n_evidence: u32,
    pub ranks: *const i32,
    pub n_ranks: u32,
    pub steps: *const i32,
    pub n_steps: u32,
    pub table: Text,
    pub title: Text,
    pub remedy: Text,
}

#[repr(C)]
pub struct Analyzer {
    pub struct_size: u32,
    pub flags: u32,
    pub name: Text,
    pub version: Text,
    pub summary: Text,
    pub options: *const Unbound,
    pub needed_tables: *const Text,
    pub optional_tables: *const Text,
    pub needed_analyzers: *const Text,
    pub optional_analyzers: *const Text,
    pub map: Option<unsafe extern "C" fn(*mut Run, *const Profile) -> Status>,
    pub reduce: Option<unsafe extern "C" fn(*mut Run) -> Status>,
}

#[repr(C)]
pub struct Plugin {
    pub struct_size: u32,
    pub min_api_level: u32,
    pub analyzers: *const *const Analyzer,
}

// It points only to constants.
unsafe impl Sync for Plugin {}

#[link(name = "msprof-sdk", kind = "static")]
extern "C" {
    fn msp_row_count(run: *mut Run, table: *const Table) -> usize;
    fn msp_column_values(run: *mut Run, table: *const Table, name: Text, kind: u32) -> Unbound;
    pub fn msp_skip(run: *mut Run, reason: Text, fields: *const Field, n_fields: u32) -> Status;
}

/// A column of 64-bit integers; empty if there is none. It must not outlive the call.
pub unsafe fn integers<'call>(run: *mut Run, table: *const Table, name: Text) -> &'call [i64] {
    let values = msp_column_values(run, table, name, TYPE_I64);

    if values.is_null() {
        return &[];
    }
    std::slice::from_raw_parts(values.cast(), msp_row_count(run, table))
}
