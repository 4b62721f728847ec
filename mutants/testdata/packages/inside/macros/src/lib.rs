use proc_macro::TokenStream;

#[proc_macro]
pub fn lives(_: TokenStream) -> TokenStream {
    (6u8 >> 1).to_string().parse().unwrap()
}
