// Two more projects for the report: one whose results need explaining, and one of Foundry's.
import { folderWith } from '../command.ts';

export const LOOKALIKE = `0x${'1001'.padStart(40, '0')}`;

const DEPOT = `pragma solidity ^0.8.20;
contract Depot {
    uint256 stage;
    mapping(address => uint256) stock;
    function open() external { require(stage == 0); stage = 1; }
    function fill(uint256 amount) external { require(stage == 1); stock[msg.sender] = amount; }
    function seal() external { require(stock[msg.sender] == 42 && stage == 1); stage = 2; }
    function ship() external { require(stage == 2); stage = 3; }
    function label() external pure returns (string memory) { return "${LOOKALIKE}"; }
    function steps(uint64 n) external pure returns (uint256) { return uint256(n) * (uint256(n) + 1) / 2; }
    function twice(uint256 y, uint256 x) external pure returns (uint256) { unchecked { return 2 * y + x; } }
}`;

const SPECS = `ghost filled of Depot
for all
    who : address
on change stock[who]
    filled[who] := stock[who]

invariant never-ships of Depot
for all
    who : address
holds
    stage < 3 and filled[who] >= 0

behaviour label of Depot
interface label()
iff
    VCallValue == 0
returns "0x1001"

behaviour steps of Depot
interface steps(uint64 n)
iff
    VCallValue == 0
returns sumTo(n)

behaviour twice of Depot
interface twice(uint256 y, uint256 x)
iff
    VCallValue == 0
if
    x < 10
returns chop(2 * y + x)
`;

const LEMMAS = `syntax Int ::= sumTo(Int) [function]
rule sumTo(0) => 0
rule sumTo(N) => sumTo(N -Int 1) +Int N requires N >Int 0
rule [doubling]: sumTo(N) => 2 *Int N requires N >=Int 0 [simplification]
rule [tail]: sumTo(N) => N *Int (N +Int 1) /Int 2 requires N >=Int 100 [simplification, trusted]
`;

export const depotFolder = () =>
  folderWith({
    'contracts/of/a/project/whose/folders/are/nested/far/too/deeply/Depot.sol': DEPOT,
    'depot.act': SPECS,
    'sums.k': LEMMAS,
  });

/** Laid out and imported as forge-std is, and like it asserts through the cheatcodes. */
const TEST_LIBRARY = `pragma solidity ^0.8.20;
interface Vm {
    function assume(bool) external pure;
    function assertEq(uint256, uint256) external pure;
}
abstract contract Test {
    Vm internal constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    function assertEq(uint256 left, uint256 right) internal pure {
        if (left != right) vm.assertEq(left, right);
    }
}`;

export const forgeFolder = () =>
  folderWith({
    'foundry.toml': '[profile.default]\noptimizer = true\n',
    'lib/forge-std/src/Test.sol': TEST_LIBRARY,
    'src/Jar.sol': `pragma solidity ^0.8.20;
contract Jar {
    uint256 public held;
    function put(uint256 amount) external {
        check(amount);
        held = amount > 100 ? 100 : amount;
    }
    function check(uint256 amount) private pure {
        require(amount != 77, "unlucky");
    }
}`,
    'test/Jar.t.sol': `pragma solidity ^0.8.20;
import {Test} from "forge-std/Test.sol";
import {Jar} from "../src/Jar.sol";
contract JarTest is Test {
    Jar jar = new Jar();
    function test_keeps(uint256 amount) public {
        vm.assume(amount != 77);
        jar.put(amount);
        assertEq(jar.held(), amount);
    }
    function test_takes(uint256 amount) public {
        jar.put(amount);
    }
    function invariant_small() public view { assert(jar.held() <= 100); }
}`,
  });
