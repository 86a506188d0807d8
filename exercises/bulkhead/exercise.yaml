order: 5
title: {en: Bulkhead, ru: Переборка (bulkhead)}
entry_point: Bulkhead
parameters: {shared_slots: 2, vip_slots: 1}
task:
  en: |
    Orders that wait for a slow provider hold every database connection, so the catalogue fails too.
    Write a bulkhead. The shop runs each order inside `with bulkhead.acquire_slot(is_vip=...):`.

    1. There are two compartments, of `shared_slots` and of `vip_slots` slots.
    2. A regular order takes a shared slot. A VIP order takes a VIP slot if one is free, and
       otherwise a shared slot.
    3. If there is no slot for the order, raise BulkheadFullError immediately. There is no queue.
    4. When the block ends, the slot returns to the compartment that it came from. That includes
       a block that raises an error or is cancelled.
    5. An exception of the block propagates unchanged.
  ru: |
    Заказы, ждущие медленного провайдера, занимают все соединения с базой, и каталог тоже
    отказывает. Напиши переборку. Магазин выполняет каждый заказ внутри
    `with bulkhead.acquire_slot(is_vip=...):`.

    1. Есть два отсека: на `shared_slots` и на `vip_slots` слотов.
    2. Обычный заказ занимает общий слот. VIP-заказ занимает VIP-слот, если есть свободный,
       а иначе общий.
    3. Если слота для заказа нет, сразу выбрось BulkheadFullError. Очереди нет.
    4. Когда блок завершается, слот возвращается в тот отсек, из которого взят. В том числе если
       блок выбросил ошибку или был отменён.
    5. Исключение блока выходит наружу без изменений.
comments:
  error: {en: There is no free slot for the order., ru: Для заказа нет свободного слота.}
  acquire_slot:
    en: Take a slot, `yield` once to run the block, and release the slot.
    ru: Займи слот, один раз выполни `yield`, чтобы запустить блок, и освободи слот.
