<View>
  <!-- {marker} -->
  <Style>
    .word * {{font-size: 34px; line-height: 1.4}}
    .question * {{font-size: 16px}}
    .members {{columns: 520px 2; column-gap: 40px; margin: 4px 0}}
    .member {{display: flex; align-items: center; gap: 12px; min-height: 44px; break-inside: avoid}}
    .member:not(:has(.tick input)) {{display: none}}
    .member div, .member form {{margin: 0 !important}}
    .tick {{flex: 0 1 240px}}
    .box {{flex: 1 1 240px; min-width: 0}}
    .tick span, .box input, .box p, .box span {{font-size: 19px}}
    .box input {{height: 38px; padding-block: 0}}
    .family input[type=checkbox] {{display: none}}
    .pass sup {{display: none}}
    .member:has(.box form) .tick:not(:has(input:checked)) label {{text-decoration: line-through}}
    /* Once a word is unticked, Tab passes over the boxes of those that are not. */
    .members:has(.tick input:not(:checked)) .member:has(.tick input:checked):not(:hover, :focus-within) .box {{interactivity: inert}}
    .member:has(.pass input:checked) :is(.tick, .box), .family:has(.flags input:checked) .tick {{opacity: .35}}
    .flags label, .flags span {{font-size: 16px}}
    .rules * {{font-size: 14px}}
    .lsf-tabs-panel, .lsf-sidepanels__wrapper {{display: none}}
    .lsf-sidepanels {{padding: 0 !important}}
    .lsf-sidepanels__content {{padding: 0 !important}}
  </Style>
  <View className="family">
    <View style="display: flex; flex-wrap: wrap; align-items: center; gap: 0 24px">
      <View className="word"><Text name="word" value="$word"/></View>
      <View className="question" style="flex: 1 1 420px">
        <Text name="question" value="$question"/>
        <Text name="keys" value="A word's key unticks it, and Tab then goes to its box, if you want to correct it. Shift and the key: you don't know."/>
      </View>
    </View>
    <View className="members">{rows}
    </View>
    <View style="display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 24px">
      <View className="flags">
        <Choices name="flag" toName="word" choice="multiple">
          <Choice value="there is no such affix or root" alias="{deny}" hotkey="x"/>
        </Choices>
      </View>
      <View style="flex: 1 1 300px">
        <TextArea name="note" toName="word" rows="1" maxSubmissions="1" editable="true"
                  showSubmitButton="false" placeholder="A note, if you like"/>
      </View>
    </View>
    <View className="rules">
      <Header value="Guidelines" size="5"/>{guidelines}
    </View>
  </View>
</View>
