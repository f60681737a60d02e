use super::{commit, delete, grown, tells_apart};

#[test]
fn a_symbol_is_followed_when_it_moves_or_goes() {
    let world = grown(&[
        ("app/shop.rb", "class Shop; end\nclass Till; end\n"),
        (
            "app/digest.rb",
            "module Post\n  class WeeklyDigest; end\nend\nRETRY_LIMIT = 3\nOldLog.write(1)\n",
        ),
        ("web/index.ts", "export { loadCart } from './cart';\n"),
        ("web/cart.ts", "export function loadCart() {}\n"),
    ]);
    world.write("app/shop.rb", "class Shop\n  def till = Till.new\nend\n");
    world.write("app/till.rb", "class Till; end\n");
    commit(&world, "2026-01-02");
    delete(&world, &["app/digest.rb"]);
    let faults = [
        "`shop.rb` defines `Shop` and `Till`.",
        "`Till` is defined in `app/shop.rb`.",
        "Mondays run `Post::WeeklyDigest`.",
        "Retries stop at `RETRY_LIMIT`.",
    ];
    let near_misses = [
        "See `Till` in `app/shop.rb`.",
        "`web/index.ts` exports `loadCart`.",
        "`OldLog` writes nowhere useful.",
        "`WeeklyDigest` and `print` are prohibited.",
        "## Forbidden\n\n- `WeeklyDigest`",
    ];
    tells_apart(&world, "stale/path", &faults, &near_misses);
}
