#pragma once

#include <cstddef>
#include <string_view>

namespace perch::engine {

/// The classes s0 to s6 have a colour each; all further series share the grey s7.
inline constexpr std::size_t series_colours = 7;

/// Colour never carries a meaning alone: series also have letters and dashes, and the best and tied bars have tags.
inline constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --page: #f5f4f0; --card: #fff; --ink: #1b2026; --soft: #5a636e; --rule: #dfddd6;
  --accent: #0b62a8; --tied: #8dbbe0; --other: #b9bec5; --bad: #b3261e;
  --c0: #0b6bb5; --c1: #c75400; --c2: #00805e; --c3: #a8488a; --c4: #8f7300; --c5: #5a4bc4; --c6: #1f7f96; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151a; --card: #1a2028; --ink: #e7eaee; --soft: #9ca7b4; --rule: #2e3742;
    --accent: #62b0f5; --tied: #37658e; --other: #505a67; --bad: #ff9089;
    --c0: #62b0f5; --c1: #ff9a4d; --c2: #3ccb9d; --c3: #ea92cb; --c4: #e3cd4d; --c5: #a99cff; --c6: #7adbe8; }
}
.s0 { --c: var(--c0); --dash: none }    .s1 { --c: var(--c1); --dash: 7 3 }
.s2 { --c: var(--c2); --dash: 2 3 }     .s3 { --c: var(--c3); --dash: 9 3 2 3 }
.s4 { --c: var(--c4); --dash: 4 4 }     .s5 { --c: var(--c5); --dash: 13 4 }
.s6 { --c: var(--c6); --dash: 2 2 2 6 } .s7 { --c: var(--soft); --dash: 1 3 }

* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1160px; padding: 32px 24px 56px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; overflow-wrap: anywhere }
a { color: inherit; text-decoration: none }
a:hover { text-decoration: underline }
h1 { margin: 0; font-size: 28px; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 36px 0 12px; font-size: 20px; letter-spacing: -.01em }
h3, figcaption { margin: 0 0 6px; font-size: 15px; font-weight: 650 }
p { margin: 6px 0 }
small, .note { color: var(--soft); font-size: 13px; font-weight: 400 }
p.note { margin: 2px 0 }
.scroll + .note { margin: 8px 0 }
.brand { margin: 0; color: var(--accent); font-size: 13px; font-weight: 700; letter-spacing: .14em }
header { display: flex; flex-wrap: wrap; gap: 16px 40px; justify-content: space-between; align-items: end }
dl { display: flex; flex-wrap: wrap; gap: 8px 24px; margin: 0 0 6px }
dl div { padding-left: 10px; border-left: 2px solid var(--rule) }
dt { color: var(--soft); font-size: 12px }
dd { margin: 0; font-size: 17px; font-weight: 650 }

.card { min-width: 0; margin: 0 0 12px; padding: 16px 18px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px }
.verdicts, .charts { display: grid; gap: 0 12px; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
.use { font-size: 21px; font-weight: 700; color: var(--accent); margin: 0 }
.alert { color: var(--bad); font-weight: 650 }
.tag { padding: 1px 8px; border: 1px solid var(--soft); border-radius: 10px; color: var(--soft); font-size: 12px;
  font-weight: 500; white-space: nowrap; vertical-align: middle }
.best .tag { background: var(--accent); border-color: var(--accent); color: var(--card) }
.badge { display: inline-block; min-width: 20px; margin-right: 6px; padding: 0 3px; border-radius: 5px;
  background: var(--c); color: var(--card); font-size: 12px; font-weight: 700; line-height: 20px; text-align: center }
.wins { display: flex; flex-wrap: wrap; gap: 4px 18px; margin: 8px 0; padding: 0; list-style: none }
details.card { padding: 10px 18px; margin-bottom: 6px }
summary { cursor: pointer; font-weight: 650 }
summary small { margin-left: 10px }

.scroll { overflow-x: auto }
table { width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; overflow-wrap: normal }
.bars { margin-top: 8px; border-collapse: collapse }
.bars th, .bars td { padding: 0 0 0 18px; text-align: right; white-space: nowrap; font-weight: 400 }
.bars tr:first-child th { padding-bottom: 3px; border-bottom: 1px solid var(--rule); color: var(--soft); font-size: 12px }
.bars tr > :first-child { padding: 0; text-align: left }
.bars tr > :nth-child(2) { width: 55%; min-width: 180px; text-align: left }
.bars .best > * { font-weight: 650 }
.bars .twin { color: var(--soft); font-style: italic }
.bar { display: block; width: 100%; height: 26px; fill: var(--other) }
.best .bar { fill: var(--accent) }
.tied .bar { fill: var(--tied) }
.twin .bar rect { fill: none; stroke: var(--soft) }
.whisker { stroke: var(--ink); stroke-width: 1.2 }
.ceiling { stroke: var(--ink); stroke-width: 1.5; stroke-dasharray: 4 2.5 }

.map { border-spacing: 3px }
.map th { color: var(--soft); font-size: 13px; font-weight: 500 }
.map tr > th:first-child { width: 1%; padding-right: 8px; text-align: right; white-space: nowrap }
.map a { display: block; padding: 6px; font-size: 12px; overflow-wrap: anywhere }
.map b { font-weight: 600 }
.map .badge { margin-right: 4px }
.map small { display: block; color: var(--ink); font-size: 12px; opacity: .8 }
.map td.won { min-width: 96px }
.won { border-radius: 6px; background: color-mix(in srgb, var(--c) 22%, var(--card)) }

.curves { display: block; width: 100%; max-width: 680px; margin: auto; font-size: 11px; fill: var(--soft) }
.grid { stroke: var(--rule) }
.axis { stroke: var(--soft) }
.curve { stroke: var(--c); fill: var(--c) }
.curve polyline { fill: none; stroke-width: 1.8; stroke-dasharray: var(--dash); stroke-linejoin: round }
.curve:hover polyline { stroke-width: 3.5 }
.curve .leader { fill: none; stroke: var(--soft); stroke-width: .5; opacity: .45 }
.curve text { stroke: none; fill: var(--ink) }
.curve tspan { fill: var(--c); font-weight: 700 }
)css";

}  // namespace perch::engine
