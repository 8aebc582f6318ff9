//! `ValueRep`, the 64-bit value reference of the binary USD (crate) format.

/// Flags, a type code, and a payload that is either the inlined value or its file offset.
#[derive(Clone, Copy)]
pub struct ValueRep(pub u64);

impl ValueRep {
    pub const ARRAY: u64 = 1 << 63;
    pub const INLINED: u64 = 1 << 62;
    pub const COMPRESSED: u64 = 1 << 61;

    pub fn new(flags: u64, type_code: u8, payload: u64) -> Self {
        Self(flags | u64::from(type_code) << 48 | payload)
    }

    pub fn has_flag(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    pub fn type_code(self) -> u8 {
        (self.0 >> 48) as u8
    }

    pub fn payload(self) -> u64 {
        self.0 & ((1 << 48) - 1)
    }
}

/// The type codes of Pixar's `crateDataTypes.h`.
pub mod type_code {
    pub const INT: u8 = 3;
    pub const INT64: u8 = 5;
    pub const UINT64: u8 = 6;
    pub const HALF: u8 = 7;
    pub const FLOAT: u8 = 8;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const TOKEN: u8 = 11;
    pub const ASSET: u8 = 12;
    pub const VEC2F: u8 = 20;
    pub const VEC3F: u8 = 24;
    pub const DICTIONARY: u8 = 31;
    pub const TOKEN_LIST: u8 = 32;
    pub const STRING_LIST: u8 = 33;
    pub const PATH_LIST: u8 = 34;
    pub const REFERENCE_LIST: u8 = 35;
    pub const INT_LIST: u8 = 36;
    pub const INT64_LIST: u8 = 37;
    pub const UINT_LIST: u8 = 38;
    pub const UINT64_LIST: u8 = 39;
    pub const PATHS: u8 = 40;
    pub const TOKENS: u8 = 41;
    pub const SPECIFIER: u8 = 42;
    pub const VARIABILITY: u8 = 44;
    pub const VARIANT_SELECTIONS: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const PAYLOAD: u8 = 47;
    pub const DOUBLES: u8 = 48;
    pub const LAYER_OFFSETS: u8 = 49;
    pub const STRINGS: u8 = 50;
    pub const UNREGISTERED_LIST: u8 = 54;
    pub const PAYLOAD_LIST: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const PATH_EXPRESSION: u8 = 57;
    pub const RELOCATES: u8 = 58;

    /// The size in bytes of one array element, indexed by the type codes below `DICTIONARY`.
    pub const ELEMENT_SIZES: [u8; 31] =
        [0, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6, 12, 32, 16, 8, 16];
}
