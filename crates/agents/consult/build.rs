fn main() {
    // A new file in a flow's folder would otherwise go unnoticed.
    println!("cargo:rerun-if-changed=../../../flows/consult");
}
