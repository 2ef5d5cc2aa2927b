// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract Reg { mapping(address => uint) public banned;
  function ban(address v, address cb) external { require(v.code.length == 0); (bool ok,) = cb.call(""); require(ok); banned[v] = 1; }
}
contract Kid {}
contract C { address reg; address kid;
  constructor(Reg r) { reg = address(r); kid = address(new Kid()); require(r.banned(kid) == 0); }
}
