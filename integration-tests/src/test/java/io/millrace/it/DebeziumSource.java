package io.millrace.it;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A database of orders, which is the model, and the files of Debezium's events that tell of its
 * changes. They come out of order, some twice, and some only when {@link #publishTheRest} is
 * called.
 */
final class DebeziumSource {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FIRST_ORDERS = 60;
  private static final int CUSTOMERS = 25;
  private static final int EVENTS_PER_FILE = 40;
  private static final int IN_FLIGHT = 60;

  private record Order(int id, String customer, long cents, String coupon) {}

  private record Event(int id, boolean deletes, String json) {}

  private final Path directory;
  private final Random random;
  private final Map<Integer, Order> orders = new HashMap<>();
  private final List<Event> inFlight = new ArrayList<>();
  private final List<Event> heldBack = new ArrayList<>();
  private final Set<Integer> publishedDeletes = new HashSet<>();
  private boolean hasCoupons;
  private int ids;
  private long lsn;
  private int files;

  DebeziumSource(Path directory, Random random) throws IOException {
    this.directory = Files.createDirectory(directory);
    this.random = random;
    while (ids < FIRST_ORDERS) {
      write("r", ids++);
    }
  }

  String columns() {
    return "id INT, customer STRING, cents BIGINT" + (hasCoupons ? ", coupon STRING" : "");
  }

  void addCouponColumn() {
    hasCoupons = true;
  }

  /** Changes some orders, and writes a file of events drawn from all that are under way. */
  void publish() throws IOException {
    while (inFlight.size() < IN_FLIGHT + EVENTS_PER_FILE) {
      change();
    }
    Collections.shuffle(inFlight, random);
    publish(inFlight.subList(0, EVENTS_PER_FILE));
  }

  private void publish(List<Event> events) throws IOException {
    events.stream().filter(Event::deletes).map(Event::id).forEach(publishedDeletes::add);
    // Spark would read a file that is half written.
    Path draft =
        Files.write(directory.resolveSibling("draft"), events.stream().map(Event::json).toList());
    Files.move(draft, directory.resolve(files++ + ".json"), StandardCopyOption.ATOMIC_MOVE);
    events.clear();
  }

  void publishTheRest() throws IOException {
    inFlight.addAll(heldBack);
    heldBack.clear();
    publish(inFlight);
  }

  /** How many of the events that are held back would bring back an order whose delete is out. */
  long rowsBehindTheirDeletes() {
    return heldBack.stream()
        .filter(
            event ->
                !event.deletes()
                    && publishedDeletes.contains(event.id())
                    && !orders.containsKey(event.id()))
        .count();
  }

  /** Each order's id, customer, cents and coupon. */
  List<String> orders() {
    return orders.values().stream()
        .map(
            order ->
                "%s, %s, %s, %s"
                    .formatted(order.id(), order.customer(), order.cents(), order.coupon()))
        .toList();
  }

  /** Each customer that has orders, with their number and their sum. */
  List<String> totals() {
    Map<String, LongSummaryStatistics> totals =
        orders.values().stream()
            .collect(
                Collectors.groupingBy(Order::customer, Collectors.summarizingLong(Order::cents)));
    return totals.entrySet().stream()
        .map(
            total ->
                "%s, %s, %s"
                    .formatted(
                        total.getKey(), total.getValue().getCount(), total.getValue().getSum()))
        .toList();
  }

  private void change() throws IOException {
    int id = random.nextInt(4) == 0 ? ids++ : random.nextInt(ids);
    if (!orders.containsKey(id)) {
      // Most deleted orders stay deleted, or a late row could do no harm.
      if (id == ids - 1 || random.nextInt(5) == 0) {
        write("c", id);
      }
    } else if (random.nextInt(3) == 0) {
      orders.remove(id);
      send("d", id, JSON.createObjectNode().put("id", id), null);
    } else {
      write("u", id);
    }
  }

  private void write(String op, int id) throws IOException {
    Order order =
        new Order(
            id,
            "customer " + random.nextInt(CUSTOMERS),
            random.nextInt(100_000),
            hasCoupons ? "coupon " + random.nextInt(10) : null);
    Order before = orders.put(id, order);
    send(op, id, before == null ? null : image(before), image(order));
  }

  private ObjectNode image(Order order) {
    ObjectNode image = JSON.valueToTree(order);
    return hasCoupons ? image : image.without("coupon");
  }

  private void send(String op, int id, ObjectNode before, ObjectNode after) throws IOException {
    ObjectNode envelope = JSON.createObjectNode().put("op", op);
    envelope.set("before", before);
    envelope.set("after", after);
    envelope.putObject("source").put("lsn", ++lsn);
    Event event = new Event(id, op.equals("d"), JSON.writeValueAsString(envelope));
    for (int copies = random.nextInt(10) == 0 ? 2 : 1; copies > 0; copies--) {
      (random.nextInt(8) == 0 ? heldBack : inFlight).add(event);
    }
  }
}
