// SPDX-License-Identifier: MIT
// Keys, files, variables and snapshots of gas, and what a revert leaves of `deal` and `etch`.
pragma solidity ^0.8.24;

interface OutsideVm {
    struct Wallet { address addr; uint256 x; uint256 y; uint256 key; }
    function addr(uint256) external pure returns (address);
    function assume(bool) external pure;
    function broadcast(uint256) external;
    function getNonce(address) external view returns (uint64);
    function prank(address) external;
    function startBroadcast() external;
    function stopBroadcast() external;
    function createWallet(string calldata) external returns (Wallet memory);
    function deal(address, uint256) external;
    function deriveKey(string calldata, uint32) external pure returns (uint256);
    function envOr(string calldata, uint256) external view returns (uint256);
    function envUint(string calldata) external view returns (uint256);
    function envUint(string calldata, string calldata) external view returns (uint256[] memory);
    function etch(address, bytes calldata) external;
    function exists(string calldata) external view returns (bool);
    function expectCall(address, uint256, uint64, bytes calldata) external;
    function expectCallMinGas(address, uint256, uint64, bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function getLabel(address) external view returns (string memory);
    function getMappingKeyAndParentOf(address, bytes32) external returns (bool, bytes32, bytes32);
    function getMappingLength(address, bytes32) external returns (uint256);
    function getMappingSlotAt(address, bytes32, uint256) external returns (bytes32);
    function keyExistsJson(string calldata, string calldata) external view returns (bool);
    function parseInt(string calldata) external pure returns (int256);
    function parseJson(string calldata, string calldata) external pure returns (bytes memory);
    function parseJsonInt(string calldata, string calldata) external pure returns (int256);
    function parseJsonKeys(string calldata, string calldata) external pure returns (string[] memory);
    function parseJsonString(string calldata, string calldata) external pure returns (string memory);
    function parseJsonUint(string calldata, string calldata) external pure returns (uint256);
    function parseJsonUintArray(string calldata, string calldata) external pure returns (uint256[] memory);
    function projectRoot() external view returns (string memory);
    function publicKeyP256(uint256) external pure returns (uint256, uint256);
    function readFile(string calldata) external view returns (string memory);
    function readLine(string calldata) external view returns (string memory);
    function setEnv(string calldata, string calldata) external;
    function signP256(uint256, bytes32) external pure returns (bytes32, bytes32);
    function snapshotGasLastCall(string calldata) external returns (uint256);
    function startMappingRecording() external;
    function startSnapshotGas(string calldata) external;
    function stopSnapshotGas() external returns (uint256);
    function toBase64URL(bytes calldata) external pure returns (string memory);
}

OutsideVm constant vm = OutsideVm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant SOMEONE = address(0xbeef);

function same(string memory a, string memory b) pure returns (bool) { return keccak256(bytes(a)) == keccak256(bytes(b)); }

contract Ledger {
    mapping(uint256 => mapping(uint256 => uint256)) cells;
    function put(uint256 row, uint256 column) external payable { cells[row][column] = 1; }
    function paysAndDeals(uint256 amount) external payable { payable(SOMEONE).transfer(msg.value); vm.deal(SOMEONE, amount); revert(); }
    function etches() external { vm.etch(SOMEONE, hex"0000"); revert(); }
}

contract Undone {
    Ledger ledger = new Ledger();

    // expect: proved
    function test_gainStays(uint64 more) public {
        vm.deal(SOMEONE, 10);
        try ledger.paysAndDeals{value: 3}(uint256(more) + 3) {} catch {}
        assert(SOMEONE.balance == more);
    }
    // expect: refuted
    function test_dealIsUndone() public { try ledger.paysAndDeals(5) {} catch {} assert(SOMEONE.balance == 0); }
    // expect: proved
    function test_balanceWraps() public { try ledger.paysAndDeals{value: 3}(0) {} catch {} assert(SOMEONE.balance == 2 ** 256 - 3); }
    // expect: proved
    function test_etchIsUndone() public { try ledger.etches() {} catch {} assert(SOMEONE.code.length == 0); }
    // expect: proved
    function test_etchClears() public { vm.etch(SOMEONE, hex"00"); try ledger.etches() {} catch {} assert(SOMEONE.code.length == 0); }
}

contract UndoneEarlier {
    Ledger ledger = new Ledger();
    constructor() { vm.etch(SOMEONE, hex"00"); }
    function setUp() public { try ledger.paysAndDeals(5) {} catch {} try ledger.etches() {} catch {} }

    // expect: unknown
    function test_gainIsSaved() public view { assert(SOMEONE.balance == 5); }
    // expect: unknown
    function test_clearingIsSaved() public view { assert(SOMEONE.code.length == 0); }
    // expect: proved
    function test_dealtAnew() public { vm.deal(SOMEONE, 2); assert(SOMEONE.balance == 2); }
}

contract Keys {
    Ledger ledger = new Ledger();

    // expect: proved
    function test_isNoContract(uint128 key) public {
        vm.assume(key != 0);
        address signer = vm.addr(key);
        new Ledger();
        assert(signer.code.length == 0 && uint160(signer) > 0x100);
    }
    // expect: refuted
    function test_isNotEtched(uint8 key) public {
        vm.assume(key != 0);
        vm.etch(0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf, hex"00");
        assert(vm.addr(key).code.length == 0);
    }
    // expect: proved
    function test_wallet() public {
        OutsideVm.Wallet memory wallet = vm.createWallet("w");
        assert(wallet.key == uint256(keccak256("w")) && same(vm.getLabel(wallet.addr), "w"));
        assert(wallet.addr == address(uint160(uint256(keccak256(abi.encode(wallet.x, wallet.y))))));
    }
    // expect: proved
    function test_derived() public pure {
        uint256 key = vm.deriveKey("test test test test test test test test test test test junk", 1);
        assert(vm.addr(key) == 0x70997970C51812dc3A010C7d01b50e0d17dc79C8);
    }
    // expect: unknown
    function test_badChecksum() public pure { vm.deriveKey("test test test test test test test test test test test test", 1); }
    // expect: proved
    function test_p256() public pure {
        (uint256 x, uint256 y) = vm.publicKeyP256(5);
        (bytes32 r, bytes32 s) = vm.signP256(5, bytes32(type(uint256).max));
        assert(uint32(uint256(keccak256(abi.encode(x, y, r, s)))) == 3462104722);
    }
}

contract Owned {
    address public owner = msg.sender;
    function take() external { require(tx.origin == msg.sender); owner = msg.sender; }
}

contract Deployer {
    function run() external returns (Owned owned) { vm.startBroadcast(); owned = new Owned(); owned.take(); owned.owner(); vm.stopBroadcast(); }
}

contract Scripts {
    // expect: proved
    function test_script() public {
        uint64 before = vm.getNonce(tx.origin);
        assert(new Deployer().run().owner() == tx.origin && vm.getNonce(tx.origin) == before + 2);
    }
    // expect: proved
    function test_once() public {
        Owned owned = new Owned();
        vm.broadcast(7);
        address signer = vm.addr(7);
        owned.take();
        assert(owned.owner() == signer && vm.getNonce(signer) == 1 && tx.origin != signer && new Owned().owner() == address(this));
    }
    // expect: refuted
    function test_prankWithin() public { vm.startBroadcast(); vm.prank(SOMEONE); }
    // expect: unknown
    function test_salted() public { vm.broadcast(7); assert(new Owned{salt: 0}().owner() == vm.addr(7)); }
}

contract Watched {
    Ledger ledger = new Ledger();

    // expect: proved
    function test_gasWithStipend() public { vm.expectCall(address(ledger), 1, 90000, ""); ledger.put{gas: 90000, value: 1}(1, 2); }
    // expect: refuted
    function test_otherGas() public { vm.expectCall(address(ledger), 0, 90000, ""); ledger.put{gas: 90001}(1, 2); }
    // expect: proved
    function test_leastGas() public { vm.expectCallMinGas(address(ledger), 0, 90000, ""); ledger.put(1, 2); }
    // expect: proved
    function test_mappings(uint256 row) public {
        vm.startMappingRecording();
        ledger.put(4, 1); ledger.put(row, 2);
        assert(vm.getMappingLength(address(ledger), 0) == (row == 4 ? 1 : 2));
        (bool isFound, bytes32 key, bytes32 parent) = vm.getMappingKeyAndParentOf(address(ledger), vm.getMappingSlotAt(address(ledger), 0, 0));
        assert(isFound && key == bytes32(uint256(4)) && parent == 0);
    }
    // expect: proved
    function test_snapshots(uint256 row) public { vm.startSnapshotGas("a"); ledger.put(row, 1); vm.stopSnapshotGas(); vm.snapshotGasLastCall("b"); }
    // expect: refuted
    function test_noCallYet() public { vm.snapshotGasLastCall("c"); }
    // expect: unknown
    function test_amountOfGas() public { ledger.put(1, 1); assert(vm.snapshotGasLastCall("d") < 100); }
}

contract Read {
    struct Pair { uint256 amount; address who; }
    function setUp() public {}

    // expect: proved
    function test_setUpIsACall() public { vm.snapshotGasLastCall("e"); }
    // expect: proved
    function test_text() public pure { assert(same(vm.toBase64URL(hex"fbff"), "-_8=") && vm.parseInt("-12") == -12); }
    // expect: refuted
    function test_tooLarge() public pure { vm.parseInt("57896044618658097711785492504343953926634992332820282019728792003956564819968"); }
    // expect: proved
    function test_variables() public {
        vm.setEnv("KACT_OWN", "1, 0x10");
        assert(vm.envUint("KACT_OWN", ",")[1] == 16);
    }
    // expect: refuted
    function test_unset() public view { vm.envUint("KACT_UNSET"); }
    // expect: proved
    function test_json() public view {
        string memory json = vm.readFile(string.concat(vm.projectRoot(), "/data.json"));
        assert(vm.parseJsonUint(json, ".big") == 2 ** 128 + 1 && vm.parseJsonInt(json, "$.below") == -3);
        assert(same(vm.parseJsonString(json, ".name"), 'a "b"') && same(vm.parseJsonKeys(json, ".")[5], "words"));
        assert(vm.parseJsonUintArray(json, ".words")[0] == 16 && vm.keyExistsJson(json, "['2']") && !vm.keyExistsJson(json, ".pairs[1]"));
        Pair memory pair = abi.decode(vm.parseJson(json, ".pairs"), (Pair[]))[0];
        assert(pair.amount == 7 && pair.who == address(0xab) && vm.parseJson(json, ".none").length == 0);
    }
    // expect: proved
    function test_oddDigits() public pure { assert(bytes2(abi.decode(vm.parseJson('["0xabc"]', "[0]"), (bytes))) == 0x0abc); }
    // expect: proved
    function test_artifact() public view { assert(keccak256(vm.getCode("./out/Outside.t.sol/Owned.json")) == keccak256(type(Owned).creationCode)); }
    // expect: proved
    function test_lines() public view {
        vm.readLine("foundry.toml");
        assert(same(vm.readLine("foundry.toml"), 'extends = "base.toml"') && !vm.exists("none.json"));
    }
    // expect: refuted
    function test_notAllowed() public view { vm.readFile("base.toml"); }
    // expect: unknown
    function test_secrets() public view { assert(bytes(vm.readFile(".env")).length == 0); }
}
