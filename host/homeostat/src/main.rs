/// A pass is thousands of small allocations, which cost the system's allocator a sixth of the host's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default both allocators keep freed memory: mimalloc until it is next busy, and glibc, which serves the C
/// libraries, for good.
fn give_freed_memory_back() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: it only sets a threshold, and may be called at any time.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

fn main() -> std::process::ExitCode {
    homeostat::cli::main(give_freed_memory_back)
}
