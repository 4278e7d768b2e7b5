/// A pass is thousands of small allocations, which cost the system's allocator a sixth of the host's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    homeostat::cli::main()
}
