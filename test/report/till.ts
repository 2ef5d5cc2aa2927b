// A small project with a result of each kind, and with markup and control characters wherever a user can write text.
import { folderWith } from '../command.ts';

export const MARKUP = '</script><img src=x onerror="document.title=1">]]>&amp;';
export const SPEC_FILE = '<b>&"till"\x07.act';

const SOLIDITY = `pragma solidity ^0.8.0;
// ${MARKUP} \x1b]0;title\x07 é
contract Till {
    mapping(address => uint256) public credit;
    uint128 public takings;
    bool public isOpen;

    function pay(uint256 amount) external {
        require(isOpen, "closed");
        credit[msg.sender] -= amount;
    }

    function double(uint256 price) external {
        unchecked {
            uint256 total = price * 2;
            credit[msg.sender] = total;
        }
    }

    function refuse(uint256 code) external pure {
        require(code != 7, '${MARKUP}\\x1b[2J\\xc2\\x9b{0}[a](b)');
    }

    function count(uint256 n) external pure returns (uint256 i) {
        while (i < n) i++;
    }

    function score(bool a, bool b, bool c, bool d, bool e, bool f) external pure returns (uint256 n) {
        unchecked {
            if (a) n++;
            if (b) n++;
            if (c) n++;
            if (d) n++;
            if (e) n++;
            if (f) n++;
        }
    }
}

contract Latch {
    uint8 public turns;

    function turn() external {
        turns++;
    }
}

contract Idle {
    function rest() external pure returns (uint256) {
        return 1;
    }
}
`;

const SPECS = `behaviour pay of Till
interface pay(uint256 amount)
storage
    credit[CALLER_ID] |-> Credit => Credit - amount
    isOpen |-> Open
iff
    VCallValue == 0
    Open == 1
    amount <= Credit

behaviour double of Till
interface double(uint256 price)
storage
    credit[CALLER_ID] |-> _ => 2 * price
iff
    VCallValue == 0
    2 * price <= maxUInt256

behaviour won't-refuse of Till
interface refuse(uint256 code)
iff
    VCallValue == 0 // ${MARKUP} \x1b[31m \u202e

behaviour count of Till
interface count(uint256 n)
iff
    VCallValue == 0
returns n
loop count
    i <= n
    decreases n - i

behaviour count-unrolled of Till
interface count(uint256 n)
iff
    VCallValue == 0
returns n
gas <= 1000 * (n + 1)
behaviour score of Till
interface score(bool a, bool b, bool c, bool d, bool e, bool f)
iff
    VCallValue == 0
returns a + b + c + d + e + f

invariant turns-once of Latch
holds
    turns <= 1
`;

export const tillFolder = () =>
  folderWith({ 'Till.sol': SOLIDITY.replaceAll('\n', '\r\n'), [SPEC_FILE]: SPECS });

export const lineOf = (text) => SOLIDITY.split('\n').findIndex((line) => line.includes(text)) + 1;

/** What a terminal would obey, and what would turn text around. */
export const CONTROLS = /[^\P{Cc}\n]|\p{Bidi_Control}/u;
