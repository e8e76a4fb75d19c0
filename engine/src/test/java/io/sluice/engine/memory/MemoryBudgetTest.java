package io.sluice.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.memory.MemoryBudget.Rank;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private final MemoryBudget budget =
      new MemoryBudget(Settings.DEFAULTS.with(Setting.MAX_QUERY_MEMORY, "1000KiB"));
  private final List<String> evicted = new ArrayList<>();

  @Test
  void eachRankGoesBeforeTheNextHoweverLargeThatIs() {
    MemoryBudget.Holding view = hold("view", Rank.DURABLE_QUERY, 400);
    hold("query", Rank.CLIENT_QUERY, 200);
    hold("few rows", Rank.UNREAD_ROWS, 100);
    hold("more rows", Rank.UNREAD_ROWS, 150);
    hold("cache", Rank.CACHE, 50);

    for (int kibibytes = 400; kibibytes <= 1010; kibibytes += 10) {
      view.resize(kibibytes << 10);
      view.makeRoom();
    }

    assertThat(evicted).containsExactly("cache", "more rows", "few rows", "query", "view");
    assertThat(budget.room()).isEqualTo(1000 << 10);
  }

  @Test
  void clientsThatHoldLittleAreSpared() {
    hold("reader", Rank.UNREAD_ROWS, 10);
    hold("query", Rank.CLIENT_QUERY, 10);
    hold("small view", Rank.DURABLE_QUERY, 300);
    hold("large view", Rank.DURABLE_QUERY, 700).makeRoom();

    assertThat(evicted).containsExactly("large view");
  }

  private MemoryBudget.Holding hold(String name, Rank rank, int kibibytes) {
    MemoryBudget.Holding holding =
        budget
            .newAccount()
            .hold(
                rank,
                error -> {
                  assertThat(error).isInstanceOf(EvictedException.class);
                  evicted.add(name);
                });
    holding.resize(kibibytes << 10);
    return holding;
  }
}
