#pragma once

#include "mlpsweep/base/record.hpp"
#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/net/plain_net.hpp"

namespace mlpsweep {

// A net that was scored, with the encoding that turns a table's rows into its inputs.
struct Member {
  Encoding encoding;
  PlainNet net;
  // Its weight in a mean. A unit that keeps two nets, one for each half of its test rows, gives
  // each 0.5.
  double weight = 1;

  static void fields(auto&& field) {
    field(Field{"encoding"}, &Member::encoding);
    field(Field{"net"}, &Member::net);
    field(Field{"weight"}, &Member::weight);
  }
};

}  // namespace mlpsweep
