// Data of any length, slots and signatures. Each true test has a false one beside it.
interface Vm {
    function assume(bool) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract Notes {
    string public text;

    function write(string calldata next) external { text = next; }

    function sizeOf(bytes[] calldata pages, uint256 i) external pure returns (uint256) { return pages[i].length; }
}

contract Data {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    uint256 constant ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141;
    Notes notes = new Notes();
    mapping(uint256 => uint256) entries;

    function zeroIn(bytes memory data, uint256 from) internal pure returns (uint256 i) {
        for (i = from; i < data.length && data[i] != 0; i++) {}
    }

    // expect: proved
    function check_noEarlierZero(bytes memory data, uint256 k) public pure { assert(k >= zeroIn(data, 0) || data[k] != 0); }
    // expect: refuted
    function check_searchSkipsOne(bytes memory data, uint256 k) public pure { assert(k >= zeroIn(data, 1) || data[k] != 0); }

    // expect: proved
    function check_textComesBack(string calldata text) public { notes.write(text); assert(keccak256(bytes(notes.text())) == keccak256(bytes(text))); }
    // expect: refuted
    function check_textStaysShort(string calldata text) public { notes.write(text); assert(bytes(notes.text()).length != 70); }

    // expect: proved
    function check_equalHashes(bytes calldata a, bytes calldata b, uint256 k) public pure { assert(keccak256(a) != keccak256(b) || a[32 * k] == b[32 * k]); }
    // expect: refuted
    function check_equalPrefixes(bytes calldata a, bytes calldata b) public pure { assert(keccak256(a[:1]) != keccak256(b[:1]) || a[1] == b[1]); }

    // expect: proved
    function check_anyPage(bytes[] calldata pages, uint256 i) public pure { assert(i >= pages.length || pages[i].length < 2 ** 32); }
    // expect: refuted
    function check_pagesAlike(bytes[] calldata pages) public pure { assert(pages.length < 6 || pages[5].length == pages[4].length); }

    // expect: proved
    function check_addressIsNoEntry(address slot, uint256 key) public { assembly { sstore(slot, 1) } assert(entries[key] == 0); }
    // expect: refuted
    function check_wordIsNoEntry(uint256 slot, uint256 key) public { assembly { sstore(slot, 1) } assert(entries[key] == 0); }

    // expect: proved
    function check_signsOneMessage(uint256 m, uint256 n) public {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(7, keccak256(abi.encode(m)));
        assert(m == n || ecrecover(keccak256(abi.encode(n)), v, r, s) != vm.addr(7));
    }
    // Digests that differ by the curve's order have the same signatures.
    // expect: refuted
    function check_signsOneNumber(uint64 m) public {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(7, bytes32(uint256(m)));
        assert(ecrecover(bytes32(m + ORDER), v, r, s) != vm.addr(7));
    }

    // expect: refuted
    function check_noLuckyHash(uint256 seed) public pure { assert(uint256(keccak256(abi.encode(seed))) % 300 != 7); }

    // expect: refuted
    function check_faultInRoundTwenty(uint256 n) public pure { uint256 x = 1; for (uint256 i; i < n; i++) x = 3 * x % 1009; assert(x != 3 ** 20 % 1009); }
}
