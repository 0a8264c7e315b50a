#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    capaso_fuzz::kubeconfig(data);
});
