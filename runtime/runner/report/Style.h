// The report's style sheet. The colours of the two sides differ for colour-blind readers too.
#pragma once

#include <string_view>

namespace snncc::runner {

inline constexpr std::string_view kReportStyle = R"css(
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1c2430; --soft: #5f6b7c;
  --rule: #e1e5ea; --agree: #8a96a7; --ours: #e8590c; --expected: #1c7ed6;
  --good: #2b9a66; --excused: #e0a100; --bad: #d93a49 }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0;
  --soft: #97a3b4; --rule: #2e3744; --agree: #69768a; --ours: #ff8a3d; --expected: #4dabf7 } }
* { box-sizing: border-box }
body { max-width: 1120px; margin: 0 auto; padding: 24px; background: var(--page); color: var(--ink);
  font: 14px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere }
section { margin-bottom: 16px; padding: 18px 22px; background: var(--card);
  border: 1px solid var(--rule); border-radius: 10px; overflow-x: auto }
h1 { margin: 0; font-size: 26px; color: var(--tone) }
h1::first-letter { text-transform: uppercase }
h2 { margin: 0 0 10px; font-size: 16px }
h3 { margin: 12px 0 4px; font-size: 13px }
p { margin: 2px 0 }
small, .soft, caption, dt, th { color: var(--soft); font-weight: 400 }
small { margin-left: 8px; font-size: 12px }
code { font: 600 13px ui-monospace, monospace }
.good { --tone: var(--good) } .excused { --tone: var(--excused) } .bad { --tone: var(--bad) }
.agree { --tone: var(--agree) } .ours { --tone: var(--ours) } .expected { --tone: var(--expected) }
.verdict { border-left: 6px solid var(--tone) }
.figures { display: flex; flex-wrap: wrap; gap: 8px 48px; margin: 14px 0 }
.figures b { display: block; font-size: 22px; font-weight: 600 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 20px; margin: 0 0 14px }
dd { margin: 0 }
.samples { display: flex; flex-wrap: wrap; gap: 2px }
.samples i { width: 8px; height: 8px; border-radius: 2px; background: var(--tone) }
.legend { float: right; font-size: 12px; color: var(--soft) }
.legend i { display: inline-block; width: 10px; height: 10px; margin: 0 5px -1px 14px;
  border-radius: 2px; background: var(--tone) }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
.layers { width: 100% }
.layers th, .layers td { padding: 5px 16px 5px 0; text-align: left }
.layers td { border-top: 1px solid var(--rule) }
.layers td.good, .layers td.bad { color: var(--tone); font-weight: 600 }
.rate { display: flex; align-items: center; gap: 6px; font-size: 11px; line-height: 13px }
.rate i { height: 7px; min-width: 1px; border-radius: 2px; background: var(--tone) }
.plot { display: grid; grid-template-columns: 44px minmax(0, 1fr); gap: 1px 6px; font-size: 11px;
  color: var(--soft) }
.down, .across { display: flex; justify-content: space-between }
.down { flex-direction: column; text-align: right; line-height: 1.1 }
.across { grid-column: 2 }
.area { position: relative; border: 1px solid var(--rule) }
svg { display: block; width: 100%; overflow: visible }
path { fill: none; stroke: var(--tone) }
.cells { shape-rendering: crispEdges }
.s1 { opacity: .15 } .s2 { opacity: .45 } .s3 { opacity: .75 }
.line { vector-effect: non-scaling-stroke; stroke-width: 1.4; stroke-linejoin: round;
  stroke-linecap: round }
.line.expected { stroke-width: 3; opacity: .6 }
.ring { position: absolute; width: 20px; height: 20px; margin: -10px; border-radius: 50%;
  border: 2px solid var(--bad); box-shadow: 0 0 0 2px var(--card) }
.legend .ring { position: static; width: 12px; height: 12px; background: none }
.traces { display: grid; grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); gap: 0 16px }
.matrices { display: flex; flex-wrap: wrap; gap: 0 40px }
.confusion { font-size: 11px; text-align: center }
.confusion th, .confusion td { min-width: 22px; height: 22px; padding: 0 2px }
.confusion td { border: 1px solid var(--rule);
  background: color-mix(in srgb, var(--tone) calc(var(--depth) * 75%), transparent) }
.confusion td:empty { background: none }
)css";

} // namespace snncc::runner
