package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Inbox;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InboxTest {
  private final Inbox inbox = new Inbox();
  private final Listener listener = new Listener();
  private final FutureTask<String> delivery = new FutureTask<>(() -> inbox.deliverTo(listener));

  @Test
  void eachSendersMessagesKeepTheirOrderWhicheverWayTheyGo() throws Exception {
    int count = 3_000;
    new Thread(delivery).start();
    List<FutureTask<Integer>> senders =
        IntStream.range(0, 2)
            .mapToObj(sender -> new FutureTask<>(() -> send(sender, count)))
            .toList();
    senders.forEach(sender -> new Thread(sender).start());
    int sent = senders.get(0).get() + senders.get(1).get();
    inbox.finish("done");

    assertThat(delivery.get()).isEqualTo("done");
    assertThat(listener.taken).hasSize(sent);
    for (int sender = 0; sender < senders.size(); sender++) {
      String prefix = sender + ":";
      assertThat(listener.taken.stream().filter(text -> text.startsWith(prefix)).toList())
          .isEqualTo(IntStream.range(0, count).mapToObj(number -> prefix + number).toList());
    }
    assertThat(listener.overlaps).hasValue(0);
  }

  @Test
  void aMessageThatFindsTheSourcesThreadIdleGoesWithoutIt() throws Exception {
    Thread thread = new Thread(delivery);
    thread.start();
    Recorder.awaitTrue(() -> thread.getState() == Thread.State.WAITING);
    inbox.put(message("1"));

    assertThat(listener.threads).containsExactly(Thread.currentThread());

    inbox.finish("done");
    delivery.get();
    inbox.put(message("11"));

    assertThat(listener.taken).containsExactly("1");
  }

  private int send(int sender, int count) throws InterruptedException {
    Random random = new Random(sender);
    for (int number = 0; number < count; number++) {
      Message message = message(sender + ":" + number);
      switch (random.nextInt(8)) {
        case 1 -> inbox.putRejected("bad", message);
        default -> inbox.put(message);
      }
    }
    return count;
  }

  private static Message message(String text) {
    return new Message(Fixture.bytes(text), List.of());
  }

  /** Takes on offer only the messages that end in an odd digit. */
  private static final class Listener implements SourceListener {
    final List<String> taken = Collections.synchronizedList(new ArrayList<>());
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    final AtomicInteger overlaps = new AtomicInteger();
    private final AtomicInteger calls = new AtomicInteger();

    @Override
    public boolean offer(Message message) {
      boolean takes = message.payload()[message.payload().length - 1] % 2 == 1;
      if (takes) {
        onMessage(message);
      }
      return takes;
    }

    @Override
    public void onMessage(Message message) {
      overlaps.addAndGet(calls.getAndIncrement());
      threads.add(Thread.currentThread());
      taken.add(new String(message.payload(), StandardCharsets.UTF_8));
      calls.decrementAndGet();
    }

    @Override
    public void onRejected(String reason, Message message) {
      onMessage(message);
    }

    @Override
    public void onDisconnected(String reason) {}

    @Override
    public void onReconnected() {}

    @Override
    public void onEnd() {}

    @Override
    public void onFailure(SluiceException failure) {}
  }
}
