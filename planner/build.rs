fn main() {
    // The folders are embedded, and a new file in one would otherwise go unnoticed.
    println!("cargo:rerun-if-changed=flows");
    println!("cargo:rerun-if-changed=../web");
}
