#include <ballast/measure/item.hpp>
#include <ballast/measure/packed_item.hpp>

namespace ballast {

const Measure& Item::get(const std::string& channel, Measure& buffer) const {
  return packed ? packed->decode_measure(channel, buffer) : get(channel);
}

size_t Item::get_point_count(const std::string& channel) const {
  return packed ? packed->get_point_count(channel) : get(channel).size();
}

void Item::unpack() {
  if (!packed) return;
  channels = packed->decode_item().channels;
  packed.reset();
}

const Item& Item::get_unpacked_item() const { return packed->unpack(); }

void Item::set(const std::string& channel, Value value) {
  unpack();
  channels.insert_or_assign(channel, std::move(value));
}

Item make_item(const std::string& channel, Item::Value value) {
  Item item;
  item.set(channel, std::move(value));
  return item;
}

}  // namespace ballast
