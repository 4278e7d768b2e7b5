// Kafka's own clients, for the test beside this file: java Client.java BOOTSTRAP COMMAND [TOPIC]

import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

public class Client {
    public static void main(String[] args) throws Exception {
        var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", args[0]));
        switch (args[1]) {
            case "produce" -> produce(settings, args[2]);
            case "consume" -> consume(settings, args[2]);
            case "topics" -> {
                try (var admin = Admin.create(settings)) {
                    admin.listTopics().names().get().forEach(topic -> System.out.println("topic " + topic));
                }
            }
            default -> throw new IllegalArgumentException(args[1]);
        }
    }

    /** Sends numbers to each partition in turn until it is killed, and prints what became of each. */
    static void produce(Map<String, Object> settings, String topic) throws Exception {
        settings.put("acks", "all");
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        int partitions = producer.partitionsFor(topic).size();
        for (int number = 0; ; number++) {
            var value = Integer.toString(number);
            producer.send(
                new ProducerRecord<>(topic, number % partitions, null, value),
                (stored, error) -> System.out.println(error == null ? "acked " + value : "failed " + error));
            Thread.sleep(20);
        }
    }

    /** Prints every record that the topic has. */
    static void consume(Map<String, Object> settings, String topic) {
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            var partitions =
                consumer.partitionsFor(topic).stream().map(it -> new TopicPartition(topic, it.partition())).toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            var ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(it -> consumer.position(it) < ends.get(it))) {
                consumer.poll(Duration.ofSeconds(1)).forEach(it -> System.out.println("record " + it.value()));
            }
        }
    }
}
