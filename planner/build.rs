fn main() {
    // The folder is embedded, and a new file in it would otherwise go unnoticed.
    println!("cargo:rerun-if-changed=../web");
}
