#pragma once

#include <perch/backend/texture.hpp>
#include <perch/placement/global.hpp>

namespace perch::placement {

struct Texture : detail::Placement<Texture> {
  static constexpr std::string_view name = "texture";
  static constexpr std::string_view summary = "fetches from a texture object";

  template <class Use>
  using Effective = std::conditional_t<detail::is_cuda<typename Use::Space>, Texture, Global>;

#ifdef KOKKOS_ENABLE_CUDA
  template <class Use>
  static std::string reserve(detail::LaunchPlan& /*plan*/, detail::TableSlot& slot) {
    return check_limit(slot, slot.table->size() * detail::Words<typename Use::Value>::count, detail::texture_limit(),
                       "texels");
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::none;
    detail::TextureHandle<T> handle;

    explicit Binding(const detail::Site<Use>& site) {
      detail::Attachments& kept = detail::Internals::of(site.table).attachments;
      handle = kept.get<detail::BoundTexture<T>>(site.data(), site.table.size()).handle();
    }

    PERCH_INLINE detail::TextureHandle<T> open(const detail::ThreadContext& /*thread*/, std::int64_t first,
                                               int /*count*/) const {
      return {handle.object, handle.first_texel + static_cast<int>(first) * detail::Words<T>::count};
    }
  };
#endif
};

}  // namespace perch::placement
