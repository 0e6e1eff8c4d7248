//! Constants and layouts that Rust and WGSL share, defined once.
//!
//! Each macro defines the Rust item, and a function that returns its WGSL source.

/// Defines `u32` constants, and `fn $wgsl() -> String` that declares them in WGSL.
macro_rules! constants {
    ($wgsl:ident: $($(#[$meta:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$meta])* pub(crate) const $name: u32 = $value;)*

        pub(crate) fn $wgsl() -> String {
            $crate::common::wgsl::constants_wgsl(&[$((stringify!($name), $name)),*])
        }
    };
}

/// Defines a word of bit fields. A field `x` reads as `word.x()` in Rust and `x_of(word)` in WGSL.
macro_rules! packed {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$field_meta:meta])* $field:ident, $with:ident: $low:literal..$high:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[repr(transparent)]
        pub(crate) struct $name(pub u32);

        #[allow(dead_code, reason = "some accessors are used only in WGSL")]
        impl $name {
            $(
                $(#[$field_meta])*
                #[inline(always)]
                pub const fn $field(self) -> u32 {
                    (self.0 >> $low) & (u32::MAX >> (32 - ($high - $low)))
                }

                /// `value` must fit the field.
                #[inline(always)]
                pub const fn $with(self, value: u32) -> Self {
                    Self(self.0 & !(Self(u32::MAX).$field() << $low) | (value << $low))
                }
            )*

            pub fn fields(self) -> impl Iterator<Item = (&'static str, u32)> {
                [$((stringify!($field), self.$field())),*].into_iter()
            }

            pub fn wgsl() -> String {
                [$($crate::common::wgsl::field_wgsl(stringify!($field), $low, Self(u32::MAX).$field())),*]
                    .concat()
            }
        }
    };
}

/// Defines a struct with the same fields at the same offsets in both languages.
macro_rules! shared_struct {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
        #[repr(C)]
        pub(crate) struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        const _: () = {
            use $crate::common::wgsl::WgslType;
            $(
                let alignment = <$type>::ALIGNMENT;
                assert!(std::mem::offset_of!($name, $field) % alignment == 0);
                assert!(size_of::<$name>() % alignment == 0);
            )*
        };

        impl $crate::common::wgsl::WgslType for $name {
            const ALIGNMENT: usize = 16;
            fn wgsl_type() -> String {
                stringify!($name).to_owned()
            }
            fn path_to_word(nth: usize) -> String {
                let mut path = String::new();
                $(
                    if let Some(within) = nth.checked_sub(std::mem::offset_of!($name, $field) / 4) {
                        path = format!(".{}{}", stringify!($field), <$type>::path_to_word(within));
                    }
                )*
                path
            }
        }

        impl $name {
            pub fn wgsl() -> String {
                use $crate::common::wgsl::WgslType;
                let fields: &[$crate::common::wgsl::StructField] = &[$((stringify!($field), <$type>::wgsl_type)),*];
                $crate::common::wgsl::struct_wgsl(stringify!($name), fields)
            }
        }
    };
}

pub(crate) use {constants, packed, shared_struct};

pub(crate) fn constants_wgsl(constants: &[(&str, u32)]) -> String {
    constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect()
}

/// A field's name, and a function that gives its type.
pub(crate) type StructField = (&'static str, fn() -> String);

pub(crate) fn struct_wgsl(name: &str, fields: &[StructField]) -> String {
    let field = |(name, wgsl_type): &StructField| format!("{name}: {}", wgsl_type());
    format!("struct {name} {{ {} }}\n", fields.iter().map(field).collect::<Vec<_>>().join(", "))
}

pub(crate) fn field_wgsl(name: &str, shift: u32, mask: u32) -> String {
    let keep = !(mask << shift);
    format!(
        "fn {name}_of(word: u32) -> u32 {{ return (word >> {shift}u) & {mask}u; }}\n\
         fn with_{name}(word: u32, value: u32) -> u32 \
         {{ return (word & {keep}u) | (value << {shift}u); }}\n"
    )
}

/// A Rust type that a [`shared_struct`] may hold.
pub(crate) trait WgslType {
    const ALIGNMENT: usize;
    fn wgsl_type() -> String;
    /// What follows a value of this type, in WGSL, to give its nth word.
    fn path_to_word(nth: usize) -> String;
}

impl WgslType for u32 {
    const ALIGNMENT: usize = 4;
    fn wgsl_type() -> String {
        "u32".to_owned()
    }
    fn path_to_word(_: usize) -> String {
        String::new()
    }
}

impl WgslType for [u32; 4] {
    const ALIGNMENT: usize = 16;
    fn wgsl_type() -> String {
        "vec4<u32>".to_owned()
    }
    fn path_to_word(nth: usize) -> String {
        format!("[{nth}]")
    }
}

impl<const N: usize> WgslType for [[u32; 4]; N] {
    const ALIGNMENT: usize = 16;
    fn wgsl_type() -> String {
        format!("array<vec4<u32>, {N}>")
    }
    fn path_to_word(nth: usize) -> String {
        format!("[{}][{}]", nth / 4, nth % 4)
    }
}

/// WGSL's `select`, so that both versions of a rule read alike and loops stay free of branches.
#[inline(always)]
pub(crate) fn select<T>(if_false: T, if_true: T, condition: bool) -> T {
    std::hint::select_unpredictable(condition, if_true, if_false)
}
