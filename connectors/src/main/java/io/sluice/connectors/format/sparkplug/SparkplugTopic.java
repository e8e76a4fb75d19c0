package io.sluice.connectors.format.sparkplug;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The levels of {@code spBv1.0/group/type/node/device}; null for those that a topic lacks.
 *
 * @param root the levels up to the namespace, before which a bridge may have put some
 */
record SparkplugTopic(
    String root,
    @Nullable String group,
    @Nullable String type,
    @Nullable String node,
    @Nullable String device) {
  private static final String NAMESPACE = "spBv1.0";
  private static final String STATE = "STATE";

  static SparkplugTopic parse(String topic) {
    List<String> all = List.of(topic.split("/", -1));
    int namespace = all.indexOf(NAMESPACE);
    List<String> levels = all.subList(namespace + 1, all.size());
    if (levels.size() == 2 && levels.get(0).equals(STATE)) {
      return new SparkplugTopic("", null, STATE, null, null);
    }
    if (namespace < 0 || levels.size() < 3) {
      return new SparkplugTopic("", null, null, null, null);
    }
    String device = levels.size() == 3 ? null : String.join("/", levels.subList(3, levels.size()));
    String root = String.join("/", all.subList(0, namespace + 1));
    return new SparkplugTopic(root, levels.get(0), levels.get(1), levels.get(2), device);
  }

  boolean isBirth() {
    return "NBIRTH".equals(type) || "DBIRTH".equals(type);
  }

  /** Whether it is data, of a group and a node that have names. */
  boolean isData() {
    return ("NDATA".equals(type) || "DDATA".equals(type)) && !"".equals(group) && !"".equals(node);
  }

  boolean isNodeDeath() {
    return "NDEATH".equals(type);
  }

  /** Commands and the states of hosts are no readings. */
  boolean isFromHost() {
    return "NCMD".equals(type) || "DCMD".equals(type) || STATE.equals(type);
  }

  /** Names the node or device. That of a node is a prefix of those of its devices. */
  String sender() {
    return device == null ? nodeSender() : nodeSender() + device + "/";
  }

  String nodeSender() {
    return node == null ? "" : group + "/" + node + "/";
  }

  /** The topic on which the node takes commands. */
  String nodeCommands() {
    return root + "/" + group + "/NCMD/" + node;
  }
}
